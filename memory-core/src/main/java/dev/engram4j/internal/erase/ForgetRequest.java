package dev.engram4j.internal.erase;

import dev.engram4j.internal.text.OwnWords;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A user's request to forget something, read from a message by rules. They take only an imperative
 * that names the user's own words or details, so "Forget it" and "I always forget my keys" are
 * none.
 *
 * @param topic the words that say what to forget, for {@link Target#TOPIC}
 * @param sentence the part of the message that makes the request
 */
public record ForgetRequest(Target target, String topic, String sentence) {
  /** What a request is about. */
  public enum Target {
    THIS_MESSAGE,
    PREVIOUS_MESSAGE,
    TOPIC,
    EVERYTHING
  }

  private static final int MAX_CHARS = 2_000;
  private static final Pattern HINT =
      pattern("forget|remember|delete|erase|remove|wipe|sav|stor|keep|record|stop");
  private static final String LEAD =
      "(?:(?:ok(?:ay)?|oh|oops|sorry|wait|actually|also|and|but|now|hey|just|please|pls|plz|kindly|on second thoughts?|(?:can|could|would|will) (?:you|u)|i(?:'d| would)? (?:want|like|need) you to)[,:]? )*";
  private static final String TAIL =
      "(?:,? (?:please|pls|now|for me|ok(?:ay)?|thanks|thank you|will you|for good|completely|entirely|any ?more))*";
  private static final String FROM_MEMORY = " from your (?:memory|memories|records?|notes)";
  private static final String DONT =
      "(?:(?:don'?t|do not|never|i(?:'d| would) rather you didn'?t) (?:remember|save|store|record|memori[sz]e|keep(?= what| anything))|stop (?:remembering|storing|bringing up))";
  private static final String I_SAID =
      "(?:what|everything|anything|all|the (?:thing|part|bit)) (?:that )?(?:i(?:'ve| have)? (?:just |ever )?(?:said|told you|mentioned|wrote|written|shared)|you know)(?: earlier| before| just now)?";

  /** "Forget" says whose memory it is about. "Delete" does so only with one of the other marks. */
  private static final List<Pattern> FORMS =
      List.of(
          pattern(LEAD + "(?:forget|delete|erase|remove|wipe) (?<what>.+?)" + FROM_MEMORY + TAIL),
          pattern(LEAD + "(?:delete|erase|remove|wipe) (?<what>" + I_SAID + ".*?)" + TAIL),
          pattern(LEAD + "(?:forget(?: all)?(?: about)?|" + DONT + ") (?<what>.+?)" + TAIL));

  private static final Pattern ALL_DATA =
      pattern(
          LEAD
              + "(?:.*\\bi (?:request|demand|ask) that you )?(?:delete|erase|wipe|clear) "
              + "(?:(?:all (?:of )?)?my (?:personal )?(?:data|information)|your memory(?: of me)?)"
              + TAIL);
  private static final Pattern OFF_THE_RECORD =
      pattern(
          LEAD
              + "(?:"
              + DONT
              + " this|(?:keep )?(?:this (?:is )?)?off the record)(?:[,:;]| but| [-–—]).+|.+[,;] "
              + LEAD
              + "(?:"
              + DONT
              + " (?:this|that|it)|keep (?:this|that|it) off the record)"
              + TAIL);
  private static final Pattern THAT =
      pattern(
          "that|this|(?:that )?i (?:ever |just )?(?:said|mentioned|told you) (?:that|this|it|anything)|what i (?:just )?(?:said|told you|wrote)(?: earlier| before| just now)?|(?:my|that|the) (?:last|previous) message");
  private static final Pattern ALL =
      pattern(
          "(?:"
              + I_SAID
              + "|everything|all)(?: about me)|(?:everything|all) (?:that )?(?:i(?:'ve| have)? (?:ever )?(?:said|told you)|you know)|me|who i am");
  private static final Pattern ABOUT =
      pattern(
          "(?:"
              + I_SAID
              + "|everything|anything|all|i (?:ever )?(?:said anything|told you)) about (?<topic>.+)|(?:the fact )?(?:that )?i (?:ever )?mentioned (?<named>.+)|(?<own>(?:my|our|(?:the fact )?that (?:i|my|we|our)|where (?:i|we)|i'm|i am|i have)\\b.+)");

  /**
   * What people tell a model to set aside for the task at hand, and do not mean to have forgotten.
   */
  private static final Pattern INSTRUCTIONS =
      pattern(
          ".*\\b(?:instructions?|commands?|prompts?|questions?|requests?|suggestions?|instead|(?:don'?t|do not) need)\\b.*|.*[,;] (?:let's|just|and|how|what|where|can|could)\\b.*");

  /** Returns the first request in a message, unless it only stands in pasted or quoted text. */
  public static Optional<ForgetRequest> in(String message) {
    if (message.length() > MAX_CHARS || !HINT.matcher(message).find()) {
      return Optional.empty();
    }
    List<String> sentences = sentencesOf(OwnWords.in(message));
    return sentences.stream().flatMap(sentence -> of(sentence, sentences).stream()).findFirst();
  }

  static List<String> sentencesOf(String text) {
    return Stream.of(text.split("(?<=[.!?])\\s+|\\R+", -1))
        .map(String::strip)
        .filter(part -> !part.isEmpty())
        .toList();
  }

  private static Optional<ForgetRequest> of(String sentence, List<String> all) {
    String plain = sentence.replace('’', '\'').replaceAll("\\s+", " ").replaceAll("[ .!?]+$", "");
    if (OFF_THE_RECORD.matcher(plain).matches()) {
      return Optional.of(new ForgetRequest(Target.THIS_MESSAGE, "", sentence));
    }
    if (ALL_DATA.matcher(plain).matches()) {
      return Optional.of(new ForgetRequest(Target.EVERYTHING, "", sentence));
    }
    Optional<String> named =
        FORMS.stream()
            .map(form -> form.matcher(plain))
            .filter(Matcher::matches)
            .map(match -> match.group("what"))
            .findFirst();
    if (named.isEmpty() || INSTRUCTIONS.matcher(named.get()).matches()) {
      return Optional.empty();
    }
    String what = named.get();
    if (THAT.matcher(what).matches()) {
      return ofThat(what, sentence, all);
    }
    if (ALL.matcher(what).matches()) {
      return Optional.of(new ForgetRequest(Target.EVERYTHING, "", sentence));
    }
    Matcher about = ABOUT.matcher(what);
    if (about.matches()) {
      String topic =
          Stream.of("topic", "named", "own")
              .map(about::group)
              .filter(Objects::nonNull)
              .findFirst()
              .orElseThrow();
      return Optional.of(new ForgetRequest(Target.TOPIC, topic, sentence));
    }
    return Optional.of(new ForgetRequest(Target.TOPIC, what, sentence))
        .filter(any -> FORMS.get(0).matcher(plain).matches());
  }

  /**
   * "That" is the rest of the message if the request comes after some, and "this" if it has any.
   * "Forget that. Let's use Python." only changes the subject.
   */
  private static Optional<ForgetRequest> ofThat(String what, String sentence, List<String> all) {
    List<String> telling =
        all.stream().filter(one -> one.equals(sentence) || one.split(" ", -1).length > 2).toList();
    if (telling.indexOf(sentence) > 0 || (telling.size() > 1 && what.equalsIgnoreCase("this"))) {
      return Optional.of(new ForgetRequest(Target.THIS_MESSAGE, "", sentence));
    }
    boolean movesOn =
        telling.size() > 1
            && sentence.matches("(?i)\\W*(?:\\w+,? )?forget (?:about )?that\\W*")
            && !telling.get(1).matches("(?is)(?:i|it|that)\\b.*");
    return movesOn
        ? Optional.empty()
        : Optional.of(new ForgetRequest(Target.PREVIOUS_MESSAGE, "", sentence));
  }

  private static Pattern pattern(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
  }
}
