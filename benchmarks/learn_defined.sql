-- Three relations that the extractor was not trained on, nor on any like them.

CREATE RELATION funding (
  startup company KEY      ASK 'Which company raised money?',
  round   text    KEY NULL ASK 'Which round did {startup} raise?',
  amount  money            ASK 'How much did {startup} raise?'
) KEYWORDS ('raised', 'funding round', 'seed round', 'Series A', 'led by');

CREATE RELATION match_won (
  winner text KEY ASK 'Which team or player won a match?',
  loser  text KEY ASK 'Whom did {winner} beat?'
) KEYWORDS ('beat', 'defeated', 'win over', 'victory over');

CREATE RELATION named_after (
  namesake person KEY ASK 'Who was it named after?',
  thing    text   KEY ASK 'What was named after {namesake}?'
) KEYWORDS ('named after', 'named for', 'named in honor of', 'named in honour of');
