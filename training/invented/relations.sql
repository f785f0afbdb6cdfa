-- Relations that are not built in. Their passages keep the extractor following unseen questions.

CREATE RELATION lawsuit (
  plaintiff company KEY ASK 'Which company is suing?',
  defendant company KEY ASK 'Whom has {plaintiff} sued?',
  claim     text  ASK 'Over what?',
  damages   money ASK 'How much is being sought?'
) KEYWORDS ('sued', 'lawsuit', 'complaint against');

CREATE RELATION product_recall (
  maker   company KEY ASK 'What company issued a recall?',
  product text    KEY ASK 'What did {maker} recall?',
  units   integer ASK 'How many units?',
  reason  text    ASK 'Why?'
) KEYWORDS ('recall', 'recalled');

CREATE RELATION regulatory_fine (
  company   company KEY ASK 'Which firm was fined?',
  regulator company KEY ASK 'Who fined {company}?',
  amount    money ASK 'How large was the fine?',
  date      date  ASK 'On what date?'
) KEYWORDS ('fined', 'penalty');

CREATE RELATION award_won (
  winner person KEY ASK 'Who won an award?',
  award  text   KEY ASK 'Which prize did {winner} receive?',
  year   year ASK 'In what year?'
) KEYWORDS ('won', 'awarded', 'prize');

CREATE RELATION authorship (
  book   text   KEY ASK 'What is the title of the book?',
  author person KEY ASK 'Who wrote {book}?',
  publisher company ASK 'Published by whom?',
  year   year ASK 'Year of publication?'
) KEYWORDS ('author of', 'wrote', 'novel');

CREATE RELATION sponsorship (
  sponsor   company KEY ASK 'Name the sponsor.',
  sponsored text    KEY ASK 'Which team or event does {sponsor} sponsor?',
  value     money ASK 'What is the deal worth?'
) KEYWORDS ('sponsor', 'sponsorship');

CREATE RELATION contract_award (
  contractor company KEY ASK 'Which company won a contract?',
  client     company KEY ASK 'Who awarded the contract to {contractor}?',
  value      money ASK 'Contract value?',
  work       text  ASK 'What is it for?'
) KEYWORDS ('contract', 'awarded');

CREATE RELATION drug_approval (
  drug      text    KEY ASK 'Which drug was approved?',
  agency    company KEY ASK 'Which regulator approved {drug}?',
  condition text ASK 'To treat what?',
  date      date ASK 'When was it approved?'
) KEYWORDS ('approved', 'marketing authorisation');

CREATE RELATION population (
  place       place   KEY ASK 'Which place has its population given?',
  inhabitants integer KEY ASK 'How many people live in {place}?',
  year        year ASK 'As of which year?'
) KEYWORDS ('population', 'inhabitants', 'residents');

CREATE RELATION film_director (
  director person KEY ASK 'Who directed a film?',
  film     text   KEY ASK 'What film did {director} direct?'
) KEYWORDS ('directed', 'director');

CREATE RELATION player_transfer (
  player    person  KEY ASK 'Which player is changing clubs?',
  new_club  company KEY ASK 'Which club is {player} joining?',
  old_club  company ASK 'Leaving which club?',
  fee       money   ASK 'For what fee?',
  kind      ENUM ('permanent', 'loan') ASK 'What kind of move?'
) KEYWORDS ('signed', 'transfer', 'on loan');

CREATE RELATION donation (
  donor     person  KEY ASK 'Who made a donation?',
  recipient company KEY ASK 'To which organization did {donor} give?',
  amount    money ASK 'How much?'
) KEYWORDS ('donated', 'gift', 'gave');

CREATE RELATION person_death (
  person person KEY ASK 'Who died?',
  date   date  ASK 'When did {person} die?',
  place  place ASK 'Where?',
  cause  text  ASK 'Of what cause?'
) REQUIRE ANY (date, place, cause) KEYWORDS ('died', 'death');

CREATE RELATION building_architect (
  building  text   KEY ASK 'Which building has a named architect?',
  architect person KEY ASK 'Who designed {building}?',
  completed year ASK 'When was it finished?'
) KEYWORDS ('designed by', 'architect');

CREATE RELATION rating_change (
  broker    company KEY ASK 'Which broker or agency changed a rating?',
  company   company KEY ASK 'Whose rating did {broker} change?',
  direction ENUM ('upgrade', 'downgrade') ASK 'Up or down?',
  rating    text ASK 'What is the new rating?'
) KEYWORDS ('upgraded', 'downgraded');

CREATE RELATION company_rename (
  old_name company KEY ASK 'What company changed its name?',
  new_name company KEY ASK 'What is {old_name} now called?',
  date     date ASK 'Since when?'
) KEYWORDS ('renamed', 'formerly', 'rebranded');

CREATE RELATION data_breach (
  victim  company KEY ASK 'Which organisation suffered a data breach?',
  records integer ASK 'How many people or records were affected?',
  date    date    ASK 'When did it happen?'
) KEYWORDS ('breach', 'hacked', 'ransomware');

CREATE RELATION air_route (
  airline     company KEY ASK 'Which airline flies a route?',
  destination place   KEY ASK 'Where does {airline} fly to?',
  origin      place ASK 'Departing from?',
  starts      date  ASK 'Starting when?'
) KEYWORDS ('flights to', 'route', 'nonstop');

CREATE RELATION election_win (
  winner   person KEY ASK 'Who was elected?',
  office   text   KEY ASK 'To what office was {winner} elected?',
  opponent person ASK 'Whom did they beat?',
  year     year   ASK 'Which year?'
) KEYWORDS ('elected', 'defeated');

CREATE RELATION competitor (
  company company KEY ASK 'Which business has a named competitor?',
  rival   company KEY ASK 'Who competes with {company}?'
) SYMMETRIC KEYWORDS ('competes with', 'rival', 'competitors');

CREATE RELATION plays_instrument (
  musician   person KEY ASK 'Who plays a musical instrument?',
  instrument text   KEY ASK 'What instrument does {musician} play?',
  band       company ASK 'In what band or orchestra?'
) KEYWORDS ('plays', 'guitar', 'piano');
