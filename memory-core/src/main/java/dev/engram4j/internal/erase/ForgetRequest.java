package dev.engram4j.internal.erase;

import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Sentence;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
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

  /** The forms of a request that has an object. The first that fits decides. */
  private static final List<Cue> FORMS =
      List.of(Cue.DELETE_FROM_MEMORY, Cue.DELETE_WHAT_I_SAID, Cue.FORGET);

  /** Returns the first request in a message, unless it only stands in pasted or quoted text. */
  public static Optional<ForgetRequest> in(ParsedMessage message) {
    if (message.text().length() > MAX_CHARS || !Cue.MAY_ASK_TO_FORGET.isIn(message.text())) {
      return Optional.empty();
    }
    List<String> own =
        message.sentences().stream()
            .map(Sentence::ownWords)
            .filter(words -> !words.isEmpty())
            .toList();
    return own.stream().flatMap(sentence -> of(sentence, own).stream()).findFirst();
  }

  private static Optional<ForgetRequest> of(String sentence, List<String> all) {
    String plain = sentence.replaceAll("\\s+", " ").replaceAll("[ .!?]+$", "");
    if (Cue.OFF_THE_RECORD.is(plain)) {
      return Optional.of(new ForgetRequest(Target.THIS_MESSAGE, "", sentence));
    }
    if (Cue.DELETE_MY_DATA.is(plain)) {
      return Optional.of(new ForgetRequest(Target.EVERYTHING, "", sentence));
    }
    Optional<String> named =
        FORMS.stream()
            .map(form -> form.matcher(plain))
            .filter(Matcher::matches)
            .map(match -> match.group("what"))
            .findFirst();
    if (named.isEmpty() || Cue.SET_ASIDE.isIn(named.get())) {
      return Optional.empty();
    }
    String what = named.get();
    if (Cue.THAT_MESSAGE.is(what)) {
      return ofThat(what, sentence, all);
    }
    if (Cue.EVERYTHING.is(what)) {
      return Optional.of(new ForgetRequest(Target.EVERYTHING, "", sentence));
    }
    return Optional.of(Cue.TOPIC.matcher(what))
        .filter(Matcher::matches)
        .map(topic -> Stream.of("topic", "named", "own").map(topic::group))
        .flatMap(groups -> groups.filter(Objects::nonNull).findFirst())
        .or(() -> named.filter(any -> Cue.DELETE_FROM_MEMORY.is(plain)))
        .map(topic -> new ForgetRequest(Target.TOPIC, topic, sentence));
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
            && Cue.BARE_FORGET_THAT.is(sentence)
            && !Cue.STAYS_WITH_IT.starts(telling.get(1));
    return movesOn
        ? Optional.empty()
        : Optional.of(new ForgetRequest(Target.PREVIOUS_MESSAGE, "", sentence));
  }
}
