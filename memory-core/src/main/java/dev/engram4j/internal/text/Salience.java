package dev.engram4j.internal.text;

import static java.util.stream.Collectors.joining;

import dev.engram4j.EpisodeKind;
import dev.engram4j.Role;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The kind and importance that an episode gets when the caller gives none.
 *
 * @param importance from 0 to 1; an ordinary message has 0.3
 */
public record Salience(EpisodeKind kind, double importance) {
  private static final int CHARS_READ = 2_000;
  private static final int SMALL_TALK_CHARS = 20;

  /** The first cue that a message holds decides, so the strongest come first. */
  private static final List<Map.Entry<Cue, Salience>> BY_CUE =
      List.of(
          Map.entry(Cue.CORRECTION, new Salience(EpisodeKind.CORRECTION, 0.7)),
          Map.entry(Cue.VITAL, new Salience(EpisodeKind.MESSAGE, 0.8)),
          Map.entry(Cue.DECISION, new Salience(EpisodeKind.DECISION, 0.6)),
          Map.entry(Cue.PREFERENCE, new Salience(EpisodeKind.PREFERENCE, 0.5)),
          Map.entry(Cue.EVENT, new Salience(EpisodeKind.EVENT, 0.5)),
          Map.entry(Cue.URGENT, new Salience(EpisodeKind.MESSAGE, 0.5)));

  /** Judges a user's message by what it asserts, and any other by its role. */
  public static Salience of(Role role, String text) {
    double ordinary = text.length() < SMALL_TALK_CHARS ? 0.2 : 0.3;
    return switch (role) {
      case USER -> byCue(text).orElse(new Salience(EpisodeKind.MESSAGE, ordinary));
      case ASSISTANT -> new Salience(EpisodeKind.MESSAGE, ordinary);
      case TOOL -> new Salience(EpisodeKind.OUTCOME, ordinary);
      case APPLICATION -> new Salience(EpisodeKind.EVENT, 0.4);
    };
  }

  private static Optional<Salience> byCue(String text) {
    String asserted =
        ParsedMessage.of(text).head(CHARS_READ).sentences().stream()
            .map(Salience::assertedIn)
            .collect(joining(" "));
    return BY_CUE.stream()
        .filter(entry -> entry.getKey().isIn(asserted))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /** Only the last clause of a question asks, as in "I'm allergic to nuts, what can I cook?". */
  private static String assertedIn(Sentence sentence) {
    String text = sentence.text();
    int lastClause = Math.max(text.lastIndexOf(','), text.lastIndexOf(';')) + 1;
    return sentence.asks() ? text.substring(0, lastClause) : text;
  }
}
