package dev.engram4j.internal.text;

import java.util.regex.Pattern;

/**
 * The English phrases by which {@link OwnWords} recognises pasted text. Each is matched against a
 * short stretch of a message. In a cue, white space is only layout and "_" stands for a space.
 */
final class PasteCues {
  private static final String TEXT =
      """
      (?: e-?mail | mail | message | msg | text | letter | note | post | review | comment | reply
        | paragraph | passage | sentence | draft | essay | article | excerpt | transcript | bio | cv
        | r[eé]sum[eé] | profile | ticket | complaint | [ei]nquiry | tweet | dm | sms | voicemail
        | thread | testimonial | intro | introduction | document | speech | quote | blurb )s?\\b""";

  /** Verbs that can only be done to a text. */
  private static final String EDIT =
      """
      (?: translate | proof-?read | re-?write | re-?word | rephrase | paraphrase | summari[sz]e
        | spell-?check | copy-?edit | shorten | condense | anonymi[sz]e | transcribe )""";

  /** Verbs that are done to other things as well. */
  private static final String HANDLE =
      """
      (?: fix | correct | edit | polish | improve | check | review | tidy | clean | simplify | read
        | classify | analy[sz]e | extract | format | critique | answer | (?:reply|respond)_to )""";

  private static final String STYLE =
      """
      (?: friendl | formal | informal | polite | professional | shorter | concise | casual | nicer
        | clearer | warmer | softer | kinder | firmer | punch | natural | rude | harsh | fluent
        | readable | persuasive | aggressive | blunt | wordy | stiff )\\w*+""";

  private static final String LANGUAGE_FAULT =
      "(?: typos? | grammar | spelling | punctuation | wording | tone | tl;?dr )\\b";

  private static final String SENT =
      "(?: sent | wrote | writes | e-?mailed | texted | messaged | posted | forwarded | replied )";

  private static final String WORDS = "(?:[\\w'’-]++,?_)";

  /** What may come before an imperative, so that "I translate this every day" is no request. */
  private static final String REQUEST =
      "(?: ^ | [,;-]_ | \\b(?:please|pls|plz|you|u|you_to|me|and|just|now|kindly|can_i|do_i)_ )";

  private static final String HELLO =
      "(?: hi | hello | hey | hiya | dear | greetings | good_(?:morning|afternoon|evening|day) )\\b";

  private static final String INTRODUCTION =
      "(?: my_name(?:_is|['’]s)\\b | (?:i['’]?m|i_am|this_is|it['’]s)_(?-i:\\p{Lu}\\p{Ll}) )";

  private static final String THIRD_PARTY =
      """
      (?! there | again | assistant | chat | claude | gpt | gemini | copilot | bot | ai\\b | support
        | team | all\\b | sir | i\\b ) (?-i:\\p{Lu})""";

  private static final String EDITS_THIS =
      """
      %1$s %2$s _ %4$s{0,3}? (?:this|these|following|below)\\b
      | %1$s %3$s _ %4$s{0,5}? (?: (?:this|these)_%4$s{0,2}?%5$s | the_following | below\\b )
      | %1$s (?:polish|tidy|edit|clean|simplify|critique|(?:reply|respond)_to) (?:_up)?_this\\b
          (?:_up|_for_me|_please|_a_bit)*+\\W*+$
      | \\bmake_(?:this|these|the_following)_ %4$s{0,4}? (?: %6$s | sound )
      | \\b(?:is|does)_this_ %4$s{0,3}? %6$s
      | \\b%7$s _ %4$s{0,3}? (?:this|following|below)\\b
      | \\b(?:this|following)_ %4$s{0,3}? %7$s"""
          .formatted(REQUEST, EDIT, HANDLE, WORDS, TEXT, STYLE, LANGUAGE_FAULT);

  /** "Can you make this friendlier?" */
  static final Pattern EDIT_THIS = cue(EDITS_THIS);

  /** "Translate that into French", said after the text. */
  static final Pattern EDIT_THAT =
      cue(
          """
          ^(?:(?:please|now|(?:can|could|would)_you)_){0,3}+
          (?: %1$s _ (?:this|that|it) (?: \\h*+(?:[.?!,]|$) | _(?:in|into|to|for|please|so)\\b )
            | make_(?:this|that)_ %2$s{0,3}? %3$s
            | (?:fix|correct|check)_(?:the_|any_)? %4$s )"""
              .formatted(EDIT, WORDS, STYLE, LANGUAGE_FAULT));

  /** "Got this from a customer", "Here is her email". */
  static final Pattern HERE_IS_TEXT =
      cue(
          """
          \\b(?:got|received|found|copied|saw)_this_(?: from | off | in_my_inbox | %2$s{0,2}?%1$s )
          | (?<!\\bi\\s)\\b%3$s _(?:me_|us_|in_)? (?:this(?!_(?:morning|afternoon|evening|week))
                                                 |the_following)\\b
          | \\bthis_(?:just_)?(?:came|arrived|landed)_(?:in|from|today)
          | \\b(?:here['’]?s|here_is|here_are|this_is|below_is|see)_
               (?: (?:an?|the|his|her|their|\\w++['’]s|my_\\w++['’]s)_%2$s{0,2}?%1$s
                 | what_(?!i\\b)%2$s{1,3}?(?:%3$s|said) )
          | \\b(?:the_following_%2$s?%1$s | %1$s_below | past(?:ed|ing)_(?:it|this|below|from))
          | ^(?:an?_|new_)?%2$s?%1$s_from_(?!me\\b)%2$s{0,3}+\\S++$"""
              .formatted(TEXT, WORDS, SENT));

  /** "Fix the typos:", "My landlord wrote:", "Customer:". */
  static final Pattern TEXT_BEFORE_COLON =
      cue(
          """
          %1$s %2$s\\b | %1$s %3$s _ %4$s{0,4}? (?: %5$s | %6$s | this: )
          | (?<!\\bi\\s)\\b(?:%7$s|says|said|reads|asks)(?:_me|_back|_to_me)?:
          | \\b(?:this|his|her|their|customer|client|\\w++['’]s)_%5$s %8$s
          | \\b%5$s_from_(?!me\\b)%4$s{0,3}+\\S++$ | \\b(?:say|put)_this_in\\b
          | ^(?:customer|client|caller|patient|candidate|fwd?|quote|text|input|from_(?:an?|the|my)_\\w++):"""
              .formatted(
                  REQUEST, EDIT, HANDLE, WORDS, TEXT, LANGUAGE_FAULT, SENT, "(?!_address)[^:]*+:"));

  /** "The above came from a customer", said after the text. */
  static final Pattern TEXT_ABOVE =
      cue(
          """
          \\b(?: %1$s_above | above_%1$s | (?:%4$s|%5$s)_the_above | the_above_(?:is|was|came)_ )
          | ^(?:that|this)(?:['’]s|_is|_was|_came)_
              (?: from_(?:an?|my|our|one)\\b | %2$s{0,3}?%1$s_(?:from|i_got|i_received)
                | what_(?!i\\b)%2$s{1,3}?%3$s )
          | \\b(?:got|received)_(?:this|that)_from\\b | (?<!\\bi\\s)\\b%3$s_(?:me|us)_(?:this|that)\\W*+$"""
              .formatted(TEXT, WORDS, SENT, EDIT, HANDLE));

  /** Any remark on a text. Alone it proves nothing, but beside a letter it does. */
  static final Pattern ABOUT_TEXT =
      cue(
          """
          %1$s | %2$s | %3$s | \\b(?:this|that)_%4$s
          | \\b(?:i|we|me|to|you)_(?:reply|respond|answer_(?:this|him|her|them)|write_back)\\b
          | \\b(?:a|my)_%5$s?(?:reply|response)\\b | ^(?:please_)?(?:reply|respond)\\b
          | \\bi_(?:say|tell)_(?:back|to_)?(?:him|her|them|this)\\b
          | \\b(?:make|think)_(?:of|about)_this\\b | \\b(?:check|review|fix|improve|read|at)_this\\b
          | \\b(?:left|sent|got|received)_(?:me_|us_)?an?_%5$s?%4$s | \\bthis_(?:read|sound|look)s?\\b
          | \\bis_this_(?:a_)?(?:scam|spam|legit|phishing|genuine)
          | \\b(?:does|did)_(?:he|she|this_person|the_sender)_(?:want|mean)"""
              .formatted(EDITS_THIS, EDIT_THAT.pattern(), TEXT_ABOVE.pattern(), TEXT, WORDS));

  static final Pattern THIS = cue("\\b(?:this|these|following|below)\\b");

  static final Pattern ASKS = cue("\\?|^(?:please|help|draft|write|what|how|can|could)\\b");

  static final Pattern GREETING = cue(HELLO + "| to_whom_it_may");

  /** "Hi Ann," as opposed to "Hi there,". */
  static final Pattern ADDRESSEE = cue(HELLO + "_" + THIRD_PARTY);

  /** "Dear Ms Weber", "Hi team,", "Hello, my name is". */
  static final Pattern LETTER_OPENING =
      cue(
          """
          dear_ | to_whom_it_may | %2$s
          | %1$s (?: (?:_[\\w.]++){0,3}+ (?: [,!.:\\s-]{1,6}+ %2$s | ,?\\h*+\\R ) | _%2$s
                   | _(?-i:\\p{Lu})\\w++, )"""
              .formatted(HELLO, INTRODUCTION));

  /** "Best regards, Tomas". */
  static final Pattern SIGNATURE =
      cue(
          """
          (?: (?:(?:best|kind|warm|many|with|yours|all_the)_){0,2}
              (?:regards|wishes|thanks|thank_you|sincerely|faithfully|cheers|best|yours|love)
              (?:,\\s{1,4}+|[.!]?\\h*+\\R{1,2}+) | (?:--?|[–—])\\s{0,3}+ )
          (?-i:\\p{Lu}[\\p{L}.'’-]*+(?:_\\p{Lu}[\\p{L}.'’-]*+){0,2}+) \\h*+(?:\\R|$)""");

  static final Pattern POSTSCRIPT = cue("p\\.?s\\b");

  static final Pattern MAIL_HEADER =
      cue(
          """
          [-\\h]*+(?:begin_)?(?:forwarded|original)_message\\h*+[-:\\r\\n]
          | (?:from|to|subject):.*+\\R(?:to|from|sent|date|cc|subject): | subject:.*+\\R""");

  /** A quotation that is someone speaking of themselves, and no title. */
  static final Pattern SPEECH =
      cue("(?:" + HELLO + "\\W++)?(?:i|my|we)\\b(?:\\S*+_){3}(?-i:.*\\b\\p{Ll}{4})");

  /** The start of a game in which the writer takes a part. */
  static final Pattern GAME =
      cue(
          """
          (?:(?:ok|okay|now|so|please|hi|hey),?_)?+
          (?: (?:let['’]?s|let_us|can_we|i_want_(?:you_)?to)_(?:do_a_|play_a_)?
                (?:role[-\\h]?play|pretend)
            | role[-\\h]?play(?::|_(?:as|with)\\b) | pretend_(?:that_)?(?:i|we|you|to_be)\\b
            | (?:imagine|suppose|let['’]?s_say)_(?:that_)?(?:i['’]?m|i_am|i_were|we_are|we['’]re)_an?_
            | in_this_(?:story|scenario|role[-\\h]?play),?_i\\b | once_upon_a_time
            | i(?:['’]ll|_will)_play_(?:as|the_(?:role|part))\\b )""");

  /** A request for fiction, whose narrator is not the writer. */
  static final Pattern FICTION =
      cue(
          """
          (?:(?:please|(?:can|could)_you)_){0,2}+(?:write|continue|finish)_%s{0,4}?
          (?:story|monologue|scene|diary_entry|dialogue)\\b(?![^.?!\\n]*\\b(?:my|our)\\b)"""
              .formatted(WORDS));

  private PasteCues() {}

  private static Pattern cue(String regex) {
    return Pattern.compile(
        regex.replace("_", "\\x20"), Pattern.CASE_INSENSITIVE | Pattern.COMMENTS);
  }
}
