const cds = require('@sap/cds');

// CAP has no setting for the host, and would listen on every interface.
cds.on('bootstrap', (app) => {
  const listen = app.listen.bind(app);
  app.listen = (port) => listen(port, '127.0.0.1');
});

cds.exec();
