/** Why Appium would not start a session. Drivers give every such failure the same code, so the message is read. */
import { messageOf, truncate } from '../../shared/text.ts';
import { StepFailure } from '../kit/failure.ts';

const FIXES: [RegExp, string][] = [
  [/Could not find a driver.*uiautomator2/i, 'Where Appium runs: `appium driver install uiautomator2`.'],
  [/Could not find a driver.*xcuitest/i, 'On the Mac where Appium runs: `appium driver install xcuitest`.'],
  [
    /automationName/,
    'Set the capability `automationName` (UiAutomator2 or XCUITest), and install that driver with `appium driver install`.',
  ],
  [
    /ANDROID_HOME|ANDROID_SDK_ROOT|find 'adb/,
    'Install the Android SDK with its platform tools, and set ANDROID_HOME where Appium runs.',
  ],
  [/JAVA_HOME/, 'Install a JDK, and set JAVA_HOME where Appium runs.'],
  [
    /connected Android device|not in the list of connected devices/,
    'Start an emulator or connect a device; `adb devices` must list it.',
  ],
  [/xcode|xcrun|simctl/i, 'iOS needs a Mac with Xcode: install it, then run `xcode-select --install`.'],
  [
    /does not exist or is not accessible/,
    'The capability `app` must be a URL, or a path on the machine where Appium runs.',
  ],
  [
    /chromedriver/i,
    'Install the chromedriver of your Chrome version (on Debian: `apt-get install chromium-driver`), or set THROUGHLINE_CHROMEDRIVER to its path.',
  ],
  [
    /HTTP 40[13]|unauthori[sz]ed|authori[sz]ation/i,
    "Put the cloud's user and key in `appium`: https://USER:${secrets.KEY}@host/wd/hub.",
  ],
  [
    /resource could not be found|HTTP 404/,
    'Check the path of `appium`: device clouds and older servers need /wd/hub at its end.',
  ],
];

/** `emulated` is the name of the device, where Chrome was to emulate one. */
export function setupFailure(error: unknown, emulated?: string): StepFailure {
  if (error instanceof StepFailure) return error;
  const message = messageOf(error);
  if (emulated !== undefined && message.includes('must be a valid device'))
    return new StepFailure('journey', `Chrome knows no device named "${emulated}".`, {
      hint: 'Set `device` to a phone that Chrome can emulate, such as "Pixel 7" or "iPhone 14 Pro Max".',
    });
  const hint = FIXES.find(([sign]) => sign.test(message))?.[1] ?? "Check the system's `capabilities`.";
  return new StepFailure('setup', `Appium could not start the phone: ${truncate(message, 500)}.`, { hint });
}
