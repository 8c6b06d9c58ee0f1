"""Gives a new database a company that keeps its books in dollars, two fiscal years, a chart of accounts and a customer."""
import datetime

from proteus import Model, config

config.set_trytond('sqlite:///books')

# These need the connection that the line above makes.
from trytond.modules.account.tests import tools as accounting
from trytond.modules.company.tests import tools as companies
from trytond.modules.currency.tests.tools import get_currency

Party = Model.get('party.party')

shop = Party(name='Test Shop')
shop.save()
companies.create_company(party=shop, currency=get_currency('USD'))
company = companies.get_company()

this_year = datetime.date.today().year
for year in (this_year, this_year + 1):
    accounting.create_fiscalyear(company, today=datetime.date(year, 1, 1)).click('create_period')

accounting.create_chart(company)
accounts = accounting.get_accounts(company)
for kind, code in {'receivable': '1200', 'tax': '2200', 'revenue': '4000'}.items():
    accounts[kind].template_override = True
    accounts[kind].code = code
    accounts[kind].save()

Party(name='Web customers', code='WEB').save()
