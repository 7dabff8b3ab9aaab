package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;
import static dev.engram4j.internal.recall.Weights.Basis.KEYWORDS;
import static dev.engram4j.internal.recall.Weights.Basis.PASSAGES;
import static dev.engram4j.internal.recall.Weights.Basis.TOKENS;

import dev.engram4j.Role;
import dev.engram4j.internal.recall.Weights.Basis;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.Trait;
import java.util.List;

/**
 * One reason to think that an episode answers a query, as a number of about 0 to 1. Signals are not
 * standardised over an owner's episodes, so they mean the same among three as among a million, and
 * across owners. Each names the least basis that it needs; docs/recall.md describes them.
 */
public enum Signal implements Weights.Weighted {
  MEANING(PASSAGES, (m, s) -> m.meaning.of(s).distinct()),
  MEANING_BEFORE(PASSAGES, (m, s) -> m.meaning.of(m.before(s)).distinct()),
  CONVERSATION_MEANING(PASSAGES, (m, s) -> m.meaning.threadEstimate(s)),
  SIMILAR_WORDS(TOKENS, (m, s) -> m.keywords.breadth * m.tokens.around(s, 0, 0)),
  SIMILAR_WORDS_AROUND(
      TOKENS,
      (m, s) ->
          m.keywords.breadth * m.tokens.around(s, TokenMatch.FAR_BEFORE, TokenMatch.FAR_AFTER)),
  RARE_MATCH_NEARBY(TOKENS, (m, s) -> m.tokens.standingOut(s)),
  SAME_WORDS(KEYWORDS, (m, s) -> m.keywords.breadth * m.keywords.score(s)),
  SAME_WORDS_NEARBY(KEYWORDS, (m, s) -> m.keywords.breadth * m.keywords.around(s, 2, 1)),
  CONVERSATION_WORDS(KEYWORDS, (m, s) -> m.keywords.threadScore(m.table.threads.of(s))),
  ANSWERS_LIKE_QUESTION(KEYWORDS, Signal::answersLikeQuestion),
  LINKED_NAME(KEYWORDS, (m, s) -> m.links.strength(s)),
  NAMED_SPEAKER(KEYWORDS, (m, s) -> m.keywords.namesSpeaker(s)),
  NAMED_DATE(KEYWORDS, (m, s) -> flag(m.dates.isWithin(s))),
  AFTER_NAMED_DATE(KEYWORDS, (m, s) -> m.dates.soonAfter(s)),
  MENTIONS_NAMED_DATE(KEYWORDS, (m, s) -> flag(m.dates.isMentioned(s))),
  TELLS_WHEN(KEYWORDS, (m, s) -> flag(m.query.has(Cue.WHEN) && m.form(s).has(Trait.TIME))),
  TELLS_AMOUNT(KEYWORDS, (m, s) -> flag(m.query.has(Cue.AMOUNT) && m.form(s).has(Trait.NUMBER))),
  OPENS_CONVERSATION(
      KEYWORDS, (m, s) -> flag(m.before(s) == NONE && m.table.episode(s).role() == Role.USER)),
  SAME_SUBJECT_AS_BEFORE(PASSAGES, (m, s) -> m.meaning.continuity(s)),
  FIRST_PERSON(KEYWORDS, (m, s) -> flag(m.form(s).has(Trait.SELF))),
  HOLDS_NAMES(KEYWORDS, (m, s) -> Math.min(1, m.form(s).names() / 3.0)),
  STANDING_WISH(KEYWORDS, (m, s) -> flag(m.form(s).isWish())),
  SHORT_QUESTION(KEYWORDS, (m, s) -> m.table.length(s) < 12 ? m.form(s).asking() : 0),
  LENGTH(KEYWORDS, (m, s) -> Math.min(1, Math.log(1 + m.table.length(s) / 60.0) / 2)),
  ASSISTANT(KEYWORDS, (m, s) -> flag(m.table.isAnswer(s))),
  ASSISTANT_ASKED_FOR(KEYWORDS, (m, s) -> flag(m.table.isAnswer(s) && m.query.has(Cue.YOUR_WORDS)));

  static final List<Signal> ALL = List.of(values());
  static final Weights WEIGHTS = new Weights("weights.tsv", ALL);

  private final Basis needs;

  @SuppressWarnings("ImmutableEnumChecker") // The lambdas capture nothing.
  private final Measure measure;

  Signal(Basis needs, Measure measure) {
    this.needs = needs;
    this.measure = measure;
  }

  @Override
  public Basis needs() {
    return needs;
  }

  double of(Match match, int doc) {
    return measure.of(match, doc);
  }

  /** "A drama." says nothing of screenplays, but follows "What kind of screenplay is it?". */
  private static double answersLikeQuestion(Match match, int doc) {
    int before = match.before(doc);
    if (before == NONE || match.table.isAnswer(doc) || match.table.haveOneAuthor(before, doc)) {
      return 0;
    }
    double likeness =
        match.basis == TOKENS
            ? match.tokens.around(before, 0, 0)
            : match.meaning.of(before).distinct();
    return match.form(before).asking() * likeness;
  }

  private static double flag(boolean holds) {
    return holds ? 1 : 0;
  }

  private interface Measure {
    double of(Match match, int doc);
  }
}
