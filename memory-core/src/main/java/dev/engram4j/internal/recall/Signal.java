package dev.engram4j.internal.recall;

import dev.engram4j.internal.recall.Inquiry.Cue;
import dev.engram4j.internal.recall.text.Trait;
import java.util.Locale;

/**
 * One reason to think that an episode answers a question, as a number of about 0 to 1. A signal
 * does not depend on how the other episodes score, so it means the same among three as among a
 * million, and across owners.
 */
public enum Signal {
  MEANING((m, s) -> m.meaning.of(s).plain()),
  DISTINCT_MEANING((m, s) -> m.meaning.of(s).distinct()),
  SIMILAR_WORDS((m, s) -> m.tokens.across(s)),
  SIMILAR_WORDS_NEARBY(
      (m, s) -> m.tokens.across(m.before(m.before(s)), m.before(s), s, m.after(s))),
  KEYWORDS((m, s) -> m.keywords.score(s)),
  KEYWORDS_BEFORE((m, s) -> m.keywords.score(m.before(s))),
  KEYWORDS_NEARBY(
      (m, s) ->
          m.keywords.weightOf(
              m.keywords.held(m.before(m.before(s)))
                  | m.keywords.held(m.before(s))
                  | m.keywords.held(s)
                  | m.keywords.held(m.after(s)))),
  CONVERSATION_KEYWORDS((m, s) -> m.keywords.threadScore(s)),
  NAMED_SPEAKER((m, s) -> m.keywords.namesSpeaker(s)),
  NAMED_DATE((m, s) -> flag(m.dates.isWithin(s))),
  AFTER_NAMED_DATE((m, s) -> m.dates.soonAfter(s)),
  TELLS_WHEN((m, s) -> flag(m.inquiry.has(Cue.WHEN) && m.table.has(s, Trait.TIME))),
  OPENS_CONVERSATION((m, s) -> flag(m.before(s) == Threads.NONE)),
  SHORT_QUESTION((m, s) -> flag(m.table.length(s) < 10 && m.table.episode(s).text().endsWith("?"))),
  ASSISTANT((m, s) -> flag(m.table.isAssistant(s))),
  ASSISTANT_ASKED_FOR((m, s) -> flag(m.table.isAssistant(s) && m.inquiry.has(Cue.YOUR_WORDS)));

  @SuppressWarnings("ImmutableEnumChecker") // The lambdas capture nothing.
  private final Measure measure;

  private final String label = name().toLowerCase(Locale.ROOT).replace('_', ' ');

  Signal(Measure measure) {
    this.measure = measure;
  }

  /** Returns the name under which a hit's explanation and the table of weights list it. */
  public String label() {
    return label;
  }

  double of(Match match, int slot) {
    return measure.of(match, slot);
  }

  private static double flag(boolean holds) {
    return holds ? 1 : 0;
  }

  private interface Measure {
    double of(Match match, int slot);
  }
}
