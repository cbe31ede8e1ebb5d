# Mutants that keep full marks, by the reason. Model-labelled. A name is sample:line:column and the new token.

Another strategy:
  - "added_members:30:31 3"
  - "added_members:156:37 &&"
  - "brute_force:161:15 2"
  - "counting:174:13 >"
  - "counting:174:16 2"
  - "counting:174:16 4"
  - "counting:174:36 !="
  - "grouping_py:155:69 2"
  - "grouping_py:156:18 0"
  - "grouping_py:156:18 2"
  - "grouping_py:156:20 or"
  - "grouping_py:156:66 3"
  - "sorted_scan:169:25 2"

Another card face up, or another order of suits:
  - "counting:135:15 1"
  - "counting:136:18 1"
  - "counting:136:25 2"
  - "counting:137:34 >="
  - "counting_py:204:15 1"
  - "cp949_statics:122:55 1"
  - "rule_table:144:88 3"

Other spacing or colour, or a spare call of show_result_AI dropped:
  - "rule_table:205:dropped"
  - "sorted_scan:99:44 &&"
  - "sorted_scan:100:66 5"
  - "sorted_scan:103:dropped"

A field that is never compared:
  - "counting:75:61 11"
  - "counting:75:61 9"
  - "counting:75:72 1"
  - "counting:76:68 1"
  - "counting:77:51 1"
  - "counting:78:79 1"
  - "counting:79:68 1"
  - "counting:80:64 1"
  - "counting:81:68 1"
  - "counting:83:64 1"
  - "counting:84:50 1"
  - "counting_py:140:61 1"
  - "cp949_statics:81:87 0"
  - "cp949_statics:83:45 2"

Values that are never equal there:
  - "counting:20:51 >="
  - "counting:88:41 >="
  - "counting:89:38 >="
  - "counting:90:63 >="
  - "counting:91:20 >="
  - "counting_py:150:23 >="
  - "rule_table:134:24 >="
  - "sorted_scan:72:40 >"

Rank 1, which no card has:
  - "counting:26:31 1"
  - "counting:36:32 1"
  - "counting:68:37 1"
  - "counting:69:38 1"
  - "counting:72:36 1"
  - "counting:79:57 1"
  - "korean_globals:49:27 1"

Out of bounds, yet every answer is right in the default build:
  - "brute_force:57:38 1"
  - "counting:52:15 4"
  - "cp949_statics:62:29 6"

A larger array, an unused slot or a comment:
  - "bit_masks:14:36 1"
  - "counting:10:18 6"
  - "counting:10:24 1"
  - "counting:11:24 6"
  - "counting:12:24 16"
  - "counting:13:24 11"
  - "counting:51:15 16"
  - "counting:51:22 1"
  - "counting:52:15 6"
  - "counting:52:21 1"
  - "counting:62:16 16"
  - "counting:62:23 1"
  - "counting:118:15 53"

A starting value or an offset that leaves the order as it was:
  - "bit_masks:132:37 2"
  - "counting:18:16 1"
  - "counting:183:19 0"
  - "counting:183:19 2"
  - "counting:190:24 2"
  - "cp949_statics:90:92 -"
  - "korean_globals:120:57 2"
  - "rule_table:219:67 5"
