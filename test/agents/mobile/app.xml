<app width="400" height="800">
  <android.widget.TextView text="Your basket" />
  <android.widget.TextView text="Say &quot;hi&quot;, it's ÜBER" />
  <android.widget.TextView text="Sold out" visible="false" />
  <MockInputField id="note" hint="Gift note" />
  <android.widget.LinearLayout resource-id="row" left="0" top="100" width="400" height="100">
    <android.widget.TextView text="Lamp" />
    <android.widget.Button text="Remove" enabled="false" />
  </android.widget.LinearLayout>
  <android.widget.LinearLayout resource-id="row">
    <android.widget.TextView text="Desk" />
    <android.widget.Button text="Remove" />
  </android.widget.LinearLayout>
  <android.widget.Button id="pay" text="Pay now" showAlert="sure" left="100" top="600" width="200" height="50" />
  <alert id="sure" text="Pay 49.90?" visible="false" />
  <MockWebView><html /></MockWebView>
</app>
