-- The built-in relations. The shipped extractor is trained on these questions as they are worded.
-- LABELS are what infoboxes, tables and filings' tags call a column; docs/extending.md has the rules.

CREATE RELATION acquisition (
  acquirer company KEY ASK 'Which company is buying another?'
    LABELS ('Acquirer', 'Acquiror', 'Acquiring company', 'Buyer', 'Purchaser', 'Acquired by'),
  acquired company KEY ASK 'Which company is {acquirer} buying?'
    LABELS ('Acquired company', 'Company acquired', 'Acquiree', 'Target company', 'Acquirer > Target',
            'Buyer > Target', 'Acquisitions > Target', 'Deals > Target', 'Acquired > Company',
            'Acquisitions > Company', 'Acquisitions > Name', 'Acquirer > Company',
            'Acquired by > Company', 'Acquisition date > Company', 'Acquirer > Acquired'),
  status   ENUM ('completed', 'announced', 'rumoured', 'cancelled')
           STAGES ('rumoured' < 'announced' < 'completed' = 'cancelled') ASK 'Status?'
    LABELS ('Status') STATED 'completed',
  date     date  FIRST 'announced' AS announced_on ASK 'When?'
    LABELS ('Completed', 'Closed', 'Acquisition date', 'Date acquired', 'Acquired on', 'Date', 'Year'),
  price    money ASK 'For how much?'
    LABELS ('Price', 'Purchase price', 'Value', 'Deal value', 'Consideration', 'Amount', 'Cost')
) KEYWORDS ('acquired', 'acquisition of', 'to acquire', 'bought', 'purchased', 'takeover', 'sold to')
  RECHECK ('completed', 'closed', 'terminated', 'abandoned', 'blocked')
  ABOUT (acquired) IDENTIFIES (acquired);

CREATE RELATION company_affiliates (
  affiliate     company KEY ASK 'Which company belongs to another?'
    LABELS ('Company', 'Company name', 'Firm', 'Subsidiary', 'Name'),
  parent        company KEY ASK 'Which company does {affiliate} belong to?'
    LABELS ('Parent', 'Parent company', 'Parent organization'),
  relation_type ENUM ('subsidiary', 'division', 'joint_venture', 'affiliate') ASK 'As what?'
    STATED 'subsidiary'
) KEYWORDS ('subsidiary', 'division of', 'parent company', 'owned by', 'joint venture', 'unit of');

CREATE RELATION company_employees_number (
  company   company KEY ASK 'Which company has a stated head count?'
    LABELS ('Company', 'Company name', 'Firm', 'Subsidiary', 'Name'),
  employees integer KEY ASK 'How many people work for {company}?'
    LABELS ('dei:EntityNumberOfEmployees', 'Employees', 'Employee count', 'Head count', 'Headcount',
            'Staff', 'Workforce', 'Personnel', 'Full-time employees', 'Average number of employees'),
  unit      text  SCOPE ASK 'In which unit only?'
    LABELS ('Segment', 'Division', 'Business unit', 'Business area', 'Department'),
  location  place SCOPE ASK 'In which place only?' LABELS ('Country', 'Region', 'Location', 'Site'),
  as_of     date  AS OF LABELS ('Year', 'Fiscal year', 'Financial year', 'As of', 'Date')
) KEYWORDS ('employees', 'employs', 'workforce', 'staff of', 'employed')
  SUMMARY IN companies (employees = employees, employees_as_of = as_of);

CREATE RELATION company_expansion (
  company        company KEY ASK 'Which company is expanding to a place?',
  location       place   KEY ASK 'Where is {company} expanding?',
  expansion_type ENUM ('new_site', 'enlarged_site', 'new_market') ASK 'How?',
  status         ENUM ('completed', 'announced') STAGES ('announced' < 'completed') ASK 'Status?',
  date           date ASK 'When?'
) KEYWORDS ('opened', 'expands', 'expansion', 'new facility', 'new office', 'new location');

CREATE RELATION company_founded (
  company company KEY ASK 'Which company was founded in a stated year?'
    LABELS ('Company', 'Company name', 'Firm', 'Subsidiary', 'Employees > Name', 'Headquarters > Name'),
  year    year    KEY ASK 'In which year was {company} founded?'
    LABELS ('Founded', 'Year founded', 'Founded in', 'Established', 'Year established')
) KEYWORDS ('founded', 'established', 'incorporated', 'formed')
  SUMMARY IN companies (founded = year);

CREATE RELATION company_location (
  company       company KEY ASK 'Which company is based or has a site somewhere?'
    LABELS ('Company', 'Company name', 'Firm', 'Subsidiary', 'Name'),
  location      place   KEY PARTS ASK 'Where is {company} located?'
    LABELS ('Headquarters', 'Head office', 'HQ', 'Headquarters location', 'Principal executive offices'),
  location_type ENUM ('headquarters', 'site') STAGES ('site' < 'headquarters') ASK 'As what?'
    STATED 'headquarters',
  as_of         date AS OF
) KEYWORDS ('headquartered', 'based in', 'headquarters', 'offices in', 'located in')
  SUMMARY IN companies (headquarters = location) WHEN (location_type = 'headquarters');

CREATE RELATION company_product (
  company      company KEY ASK 'Which company has a named product?',
  product      text    KEY ASK 'Which product does {company} make or sell?',
  product_type text ASK 'What kind of product?'
) KEYWORDS ('products', 'launched', 'brands', 'introduced', 'flagship', 'platform');

CREATE RELATION company_reorganization (
  company company KEY ASK 'Which company is restructuring or splitting?',
  status  ENUM ('completed', 'announced') STAGES ('announced' < 'completed') ASK 'Status?',
  date    date KEY NULL ASK 'When?'
) KEYWORDS ('restructuring', 'reorganization', 'spun off', 'spin-off', 'Chapter 11');

CREATE RELATION company_revenue (
  company     company KEY ASK 'Which company had a stated revenue?'
    LABELS ('Company', 'Company name', 'Firm', 'Subsidiary', 'Employees > Name'),
  revenue     money   KEY ASK 'What revenue did {company} have?'
    LABELS ('us-gaap:Revenues', 'us-gaap:RevenueFromContractWithCustomerExcludingAssessedTax',
            'us-gaap:RevenueFromContractWithCustomerIncludingAssessedTax', 'ifrs-full:Revenue',
            'Revenue', 'Revenues', 'Net revenue', 'Net revenues', 'Net sales', 'Turnover $', 'Sales $'),
  fiscal_year year ASK 'In which year?' LABELS ('Year', 'Fiscal year', 'Financial year'),
  period      ENUM ('year', 'q1', 'q2', 'q3', 'q4', 'h1', 'h2', 'nine_months') ASK 'Period?'
    LABELS ('Period', 'Quarter') STATED 'year'
) KEYWORDS ('revenue', 'revenues', 'net sales', 'sales of', 'turnover')
  SUMMARY IN companies (revenue = revenue, revenue_currency = currency, revenue_year = fiscal_year)
  WHEN (period = 'year');

CREATE RELATION company_technology (
  company    company KEY ASK 'Which company develops or uses a technology?',
  technology text    KEY ASK 'Which technology does {company} develop or use?'
) KEYWORDS ('technology', 'proprietary', 'patented', 'powered by', 'develops');

CREATE RELATION company_ticker (
  company  company KEY ASK 'Which company has a stock symbol?'
    LABELS ('Company', 'Company name', 'Firm', 'Subsidiary', 'Name', 'Security'),
  ticker   text    KEY SYMBOL ASK 'What is the stock symbol of {company}?'
    LABELS ('Traded as', 'Ticker', 'Ticker symbol', 'Stock symbol', 'Trading symbol', 'dei:TradingSymbol',
            'Company > Symbol', 'Security > Symbol', 'Exchange > Symbol'),
  exchange text ASK 'On which exchange?'
    LABELS ('Exchange', 'Stock exchange', 'dei:SecurityExchangeName', 'Traded as', 'Ticker')
) KEYWORDS ('NYSE', 'Nasdaq', 'ticker symbol', 'OTC', 'stock exchange')
  SUMMARY IN companies (ticker = ticker);

CREATE RELATION conviction (
  person person KEY ASK 'Who was convicted?',
  charge text   KEY ASK 'What was {person} convicted of?',
  date   date ASK 'When?'
) KEYWORDS ('convicted', 'sentenced', 'pleaded guilty', 'found guilty', 'jailed');

CREATE RELATION employment_relation (
  employer person KEY ASK 'Which person has someone working for them?',
  employee person KEY ASK 'Who works for {employer}?',
  position text ASK 'In which position?'
) KEYWORDS ('aide to', 'assistant to', 'adviser to', 'spokesman for', 'secretary to', 'chief of staff');

CREATE RELATION family_relation (
  person        person KEY ASK 'Who has a named relative?',
  relative      person KEY ASK 'Who is a relative of {person}?',
  relation_type ENUM ('spouse', 'parent', 'child', 'sibling', 'other') INVERSE ('parent', 'child')
                ASK 'What is {relative} to {person}?'
) SYMMETRIC KEYWORDS ('married', 'son of', 'daughter of', 'his wife', 'her husband', 'brother', 'sister');

CREATE RELATION funding_round (
  company       company KEY ASK 'Which company raised money from investors?',
  round         text KEY NULL ASK 'In which round?',
  amount        money   ASK 'How much?',
  lead_investor company ASK 'Led by whom?',
  date          date KEY NULL ASK 'When?'
) KEYWORDS ('raised', 'funding round', 'Series A', 'seed round', 'financing', 'private placement');

CREATE RELATION layoff (
  company company KEY ASK 'Which company is cutting jobs?',
  jobs    integer ASK 'How many jobs?',
  status  ENUM ('completed', 'announced') STAGES ('announced' < 'completed') ASK 'Status?',
  date    date KEY NULL ASK 'When?'
) KEYWORDS ('laid off', 'layoffs', 'lay off', 'job cuts', 'cut jobs', 'redundancies');

CREATE RELATION partnership (
  company company KEY ASK 'Which company has a partnership?',
  partner company KEY ASK 'Who is the partner of {company}?',
  date    date ASK 'When?'
) SYMMETRIC KEYWORDS ('partnered with', 'partnership', 'alliance', 'collaboration', 'teamed up');

CREATE RELATION person_attributes (
  person      person KEY ASK 'Whose age or birth is stated?',
  age         integer ASK 'How old?',
  birth_date  date    ASK 'Born when?',
  birth_place place   ASK 'Born where?',
  gender      ENUM ('male', 'female') ASK 'Gender?'
) REQUIRE ANY (age, birth_date, birth_place) KEYWORDS ('born', 'was born in', 'aged', 'year-old');

CREATE RELATION person_career (
  person   person  KEY ASK 'Who has or had a job at an organisation?'
    LABELS ('Key people', 'CEO', 'Chief executive', 'Chief executive officer', 'Position > Name',
            'Positions > Name', 'Title > Name', 'Role > Name', 'Office > Name'),
  company  company KEY ASK 'Where does or did {person} work?'
    LABELS ('Company', 'Company name', 'Firm', 'Employer', 'Organization', 'Organisation'),
  position text KEY NULL SOLE ('CEO', 'CFO', 'COO', 'CTO', 'chair', 'general counsel')
           ASK 'In which position?'
    LABELS ('Position', 'Positions', 'Title', 'Role', 'Office', 'Key people', 'CEO',
            'Chief executive', 'Chief executive officer'),
  status   ENUM ('current', 'past') STAGES ('current' < 'past') PRESENT 'current' ASK 'Status?'
    STATED 'current',
  as_of    date AS OF
) KEYWORDS ('CEO', 'chief executive', 'president of', 'appointed', 'joined', 'served as')
  RECHECK ('new CEO', 'succeeded', 'stepped down')
  SUMMARY IN companies (ceo = person) WHEN (position = 'CEO', status = 'current');

CREATE RELATION person_communication (
  person  person KEY ASK 'Who meets or talks with another person?',
  person2 person KEY ASK 'Who does {person} meet or talk with?',
  status  ENUM ('completed', 'announced') STAGES ('announced' < 'completed') ASK 'Status?',
  date    date ASK 'When?'
) SYMMETRIC KEYWORDS ('met with', 'meeting with', 'talks with', 'spoke with', 'wrote to', 'letter to');

CREATE RELATION person_education (
  person        person  KEY ASK 'Who studied at a school?',
  school        company KEY ASK 'Where did {person} study?',
  certification text ASK 'For which degree?'
) KEYWORDS ('graduated', 'studied at', 'attended', 'degree from', 'educated at');

CREATE RELATION person_travel (
  person      person KEY ASK 'Who travels to a place?',
  destination place  KEY ASK 'Where does {person} travel to?',
  origin      place ASK 'From where?',
  status      ENUM ('completed', 'announced') STAGES ('announced' < 'completed') ASK 'Status?',
  date        date ASK 'When?'
) KEYWORDS ('visited', 'travelled to', 'traveled to', 'trip to', 'arrived in', 'visit to');
