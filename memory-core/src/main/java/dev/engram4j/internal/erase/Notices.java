package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.joining;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.ForgetRequest.Outcome;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.recall.Block;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Target;
import java.time.LocalDate;
import java.util.List;
import java.util.StringJoiner;

/**
 * What the model is told of a request or an outage, so that it can answer truthfully. None repeats
 * what went.
 */
public final class Notices {
  private static final String LEAD = "Notice from the memory system: ";

  /** For a plain request on which memory could not rule in time. */
  public static final String UNHEARD =
      LEAD
          + "the user asks you to forget something. That is not stored yet, so do not say that it is done.\n";

  /** For a request that needs a yes, on which memory could not rule. */
  public static final String UNSURE =
      LEAD
          + "the user may be asking you to forget something, but nothing has been forgotten. If they may mean that, end your answer by asking whether you should forget it.\n";

  /** For a turn that is served from the cache. */
  public static final String NOT_CURRENT =
      LEAD
          + "its storage is unavailable, so anything that the user has lately told elsewhere may be missing.\n";

  /** For a turn that goes without some or all of its owner's past. */
  public static final String NO_PAST =
      LEAD
          + "memories of this user are unavailable just now, except any shown here, and earlier messages may be missing. If your answer depends on something that they may have told you, such as an allergy, ask.\n";

  public static final String NO_SPACE = LEAD + "shared memories are unavailable just now.\n";

  static final String TOO_LATE =
      LEAD + "what the user asked you to forget is erased for good, so that cannot be undone.\n";

  static final String NO_YES =
      LEAD
          + "the user has given no plain yes to a question whether to forget, so nothing has been forgotten. If they may still want that, ask again, and name what would go.\n";

  static final String NO_MORE =
      "If their yes asks for anything beyond that, it is not forgotten: they must ask for it by itself.\n";

  static final String FINAL = "Tell them that this would be erased for good.\n";

  private static final int QUOTES = 3;
  private static final int QUOTE_CHARS = 120;

  private Notices() {}

  static String of(Outcome outcome, RequestWording wording, Preview covered, MemoryScope reader) {
    String stays = " Do not repeat it. What the application has set stays.\n";
    return LEAD
        + switch (outcome) {
          case WITHHELD ->
              "as the user asks, this is now forgotten: %s. It is no longer recalled, though not erased from storage, and \"undo that\" brings it back.%s"
                  .formatted(extent(wording, covered), stays);
          case ERASED ->
              "as the user asks, this is now forgotten, and is erased for good: %s.%s"
                  .formatted(extent(wording, covered), stays);
          case PENDING ->
              "the user asks you to forget something. That is not stored yet, and will be once this turn is: %s.%s"
                  .formatted(extent(wording, covered), stays);
          case UNCONFIRMED ->
              "the user may be asking you to forget something, but nothing has been forgotten. If they may mean that, end your answer by asking whether you should forget it, naming all that would go, and their yes will do it. Otherwise ignore this. It would take %s.\n"
                  .formatted(named(wording, covered, reader));
          case NO_MATCH ->
              "if the user asks you to forget something, their words have matched no memory, so nothing has been forgotten.\n";
          case UNDONE ->
              "the user's last request to forget is undone, and what it took is remembered again.\n";
        };
  }

  /** Says what goes by keys, counts and days. */
  private static String extent(RequestWording wording, Preview covered) {
    if (wording.target() == Target.THIS_MESSAGE) {
      return "this message and your answer";
    } else if (covered.selection().isEmpty()) {
      return "what this message says of it";
    }
    List<EpisodicEntry> told =
        covered.episodes().stream().filter(one -> one.role() == Role.USER).toList();
    String except = wording.excepted().isEmpty() ? "" : ", except " + quote(wording.excepted());
    if (wording.target().isWholesale()) {
      return "all that they have told you%s%s (messages: %s%s)"
          .formatted(
              wording.target() == Target.CONVERSATION
                  ? " in this conversation"
                  : wording.topic().isEmpty() ? "" : " on the days that they name",
              except,
              told.size(),
              covered.selection().takesAllergy() ? ", an allergy among them" : "");
    }
    StringJoiner parts = new StringJoiner("; ");
    covered.facts().stream()
        .map(fact -> fact.key().replace('_', ' '))
        .distinct()
        .limit(QUOTES)
        .forEach(key -> parts.add("the fact " + quote(key)));
    told.stream()
        .findFirst()
        .map(first -> LocalDate.ofInstant(first.time(), first.zone()))
        .ifPresent(
            day ->
                parts.add(
                    "what they said of it in "
                        + (told.size() == 1 ? "a message of " : told.size() + " messages since ")
                        + day));
    return parts.add("your repeats of that") + except;
  }

  /** Quotes what would go, as far as this agent may see it. */
  private static String named(RequestWording wording, Preview covered, MemoryScope reader) {
    Selection selection = covered.selection();
    List<String> quotes =
        selection.all(Episode.class).stream()
            .filter(
                one ->
                    !wording.target().isWholesale()
                        && one.role() == Role.USER
                        && Scopes.sees(reader, one.scope()))
            .flatMap(
                one ->
                    selection
                        .takenFrom(one)
                        .map(
                            sentence ->
                                selection.textLeft(one).isEmpty()
                                    ? quote(sentence)
                                    : partOf(sentence, selection.textLeft(one))))
            .limit(QUOTES + 1L)
            .toList();
    return quotes.isEmpty()
        ? extent(wording, covered)
        : quotes.stream().limit(QUOTES).collect(joining(", "))
            + (quotes.size() > QUOTES ? " and more" : "");
  }

  private static String partOf(String sentence, String left) {
    List<String> clauses = Mentions.clausesOf(sentence);
    List<String> taken = clauses.stream().filter(clause -> !left.contains(clause)).toList();
    return quote(taken.size() == clauses.size() ? sentence : String.join(" ... ", taken));
  }

  private static String quote(String text) {
    return '"' + Block.escape(Clip.passage(text, 0, QUOTE_CHARS)) + '"';
  }
}
