format: 1
title: Tic-tac-toe
assignment: tic_tac_toe

# The announced rulings. The handout states whichever are set here.
rules:
  board_size: 3
  line_length: 3
  computer_opponent: false    # if true, give points to computer.legal, computer.takes_win and computer.blocks
  opening: []                 # lines to type first, for a course whose programs begin with a menu

  # How a screen is read: regular expressions, matched without regard to case.
  wording:
    # Each of these matches one whole cell or word.
    x: 'x|х|×|✕|✖|✗|✘|❌|ｘ|xs|cross(es)?|крест(ик)?([аиуы]|о[вм]|ами?)?|엑스.?'
    o: 'o|о|○|◯|●|⭕|〇|ｏ|ㅇ|os|noughts?|circles?|нолик([аиу]|о[вм]|ами?)?|동그라미.?'
    first: 'one|first|перв(ы[йм]|ого|ому)|첫|선공.?'
    second: 'two|second|втор(ой|ым|ого|ому)|두|후공.?'
    person: 'you|your|human|player|user|вы|ты|ваша?|игрока?|человека?|당신.?|사용자.?|플레이어.?|사람.?'
    computer: 'computer|cpu|ai|bot|i|компьютера?|бота?|ии|я|컴퓨터.?'
    # Each of these is searched for in a line.
    win: '\b(wins?|won|winner|victory|victorious|beats?|defeats|champion)\b|выигр|побе[дж]|승리|이겼|이김|이깁|승자|우승|승$'
    loss: '\b(loses?|lost|loser|(is|was|been) (beaten|defeated))\b|проигр|поражени|패배|졌'
    draw: '\b(drawn?|tied?|stalemate|nobody|no[- ]one|neither|(no|not a|without a) win(ners?)?|cat''?s game|winner\W+none)\b|(winner|победитель|승자)\s*[:=]\s+([-–—]+|n/a)\s*$|ничь[яюе]й?\b|ничейн|дружба|никто|никому|(нет|без) победител|победител\w+ не(т| выявлен| определ)|무승부|비겼|비김|비깁|동점|(승자|이긴|승리한).{0,7}없|승부.{0,6}않|아무도'
    moves_made: 'made|played|so far|done|moves|сделано|ходов|둔 수|진행된'

build:
  standard: gnu++98           # or c++11
  allow_windows_code: true

# For one game.
limits:
  cpu_seconds: 2
  idle_seconds: 3
  output_mb: 1

items:
  package.build: 5

  screen.board: 6
  screen.move_number: 5
  screen.turn: 5

  turns.starter: 4
  turns.alternate: 5

  input.coordinates: 6
  input.text: 5
  input.range: 5
  input.taken: 5
  input.same_turn: 4

  win.rows: 5
  win.columns: 5
  win.diagonals: 6
  win.both_players: 3
  win.last_move: 3
  win.near_miss: 4

  result.winner: 4
  result.draw: 3
  result.ends: 2

  comments.readable: {points: 10, manual: true, title: Commented and readable}
