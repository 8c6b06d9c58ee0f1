// Journal entry items under S/4HANA's names. Unlike S/4HANA's, they can be written, so that a test posts its own.
@path: 'API_OPLACCTGDOCITEMCUBE_SRV'
@requires: 'authenticated-user'
service API_OPLACCTGDOCITEMCUBE_SRV {
  // Pages of two, so that even one document needs a next link.
  @cds.query.limit: { default: 2, max: 2 }
  entity A_OperationalAcctgDocItemCube {
    key CompanyCode                 : String(4);
    key FiscalYear                  : String(4);
    key AccountingDocument          : String(10);
    key AccountingDocumentItem      : String(3);
        DocumentReferenceID         : String(16);
        PostingDate                 : Date;
        GLAccount                   : String(10);
        DebitCreditCode             : String(1);
        AmountInTransactionCurrency : Decimal(24, 3);
        TransactionCurrency         : String(5);
        IsReversed                  : Boolean default false;
        IsReversal                  : Boolean default false;
  }
}
