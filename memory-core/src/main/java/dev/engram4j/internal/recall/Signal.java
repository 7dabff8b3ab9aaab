package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;
import static dev.engram4j.internal.recall.Weights.Basis.KEYWORDS;
import static dev.engram4j.internal.recall.Weights.Basis.PASSAGES;
import static dev.engram4j.internal.recall.Weights.Basis.TOKENS;

import dev.engram4j.Role;
import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.recall.Weights.Basis;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.Trait;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * One reason to think that a message needs a {@link BlockCandidate}, as a number of about 0 to 1.
 * Signals are not standardised over an owner's memories, so they mean the same among three as among
 * a million. Each names the least basis that it needs; docs/recall.md describes them.
 */
@SuppressWarnings("ImmutableEnumChecker") // The lambdas capture nothing.
public enum Signal {
  // How the candidate itself matches.
  MEANING(PASSAGES, (m, d) -> m.meaning.of(d).distinct(), (m, c) -> m.sentences.distinct(c)),

  SIMILAR_WORDS(
      TOKENS,
      (m, d) -> m.keywords.breadth * m.tokens.around(d, 0, 0),
      (m, c) -> m.sentences.similarWords(c)),
  SAME_WORDS(
      KEYWORDS,
      (m, d) -> m.keywords.breadth * m.keywords.score(d),
      (m, c) -> m.keywords.weightOf(m.sentences.held(c.says()))),
  SAME_AREA(KEYWORDS, null, (m, c) -> Math.sqrt(m.query.gist().shares(c.says().gist(), Area.ALL))),

  // How the turns around it match.
  MEANING_BEFORE(PASSAGES, (m, d) -> m.meaning.of(m.before(d)).distinct(), null),
  CONVERSATION_MEANING(PASSAGES, (m, d) -> m.meaning.threadEstimate(d), null),
  SIMILAR_WORDS_AROUND(
      TOKENS,
      (m, d) ->
          m.keywords.breadth * m.tokens.around(d, TokenMatch.FAR_BEFORE, TokenMatch.FAR_AFTER),
      null),
  RARE_MATCH_NEARBY(TOKENS, (m, d) -> m.tokens.standingOut(d), null),
  SAME_WORDS_NEARBY(KEYWORDS, (m, d) -> m.keywords.breadth * m.keywords.around(d, 2, 1), null),
  CONVERSATION_WORDS(KEYWORDS, (m, d) -> m.keywords.threadScore(m.table.threads.of(d)), null),
  ANSWERS_LIKE_QUESTION(KEYWORDS, Signal::answersLikeQuestion, null),
  LINKED_NAME(KEYWORDS, (m, d) -> m.links.strength(d), null),

  // What the message names or asks for.
  NAMED_SPEAKER(KEYWORDS, (m, d) -> m.keywords.namesSpeaker(d), null),
  NAMED_DATE(KEYWORDS, (m, d) -> flag(m.dates.isWithin(d)), null),
  AFTER_NAMED_DATE(KEYWORDS, (m, d) -> m.dates.soonAfter(d), null),
  MENTIONS_NAMED_DATE(KEYWORDS, (m, d) -> flag(m.dates.isMentioned(d)), null),
  TELLS_WHEN(KEYWORDS, (m, d) -> flag(m.query.has(Cue.WHEN) && m.form(d).has(Trait.TIME)), null),
  TELLS_AMOUNT(
      KEYWORDS, (m, d) -> flag(m.query.has(Cue.AMOUNT) && m.form(d).has(Trait.NUMBER)), null),
  ASSISTANT_ASKED_FOR(
      KEYWORDS, (m, d) -> flag(m.table.isAnswer(d) && m.query.has(Cue.YOUR_WORDS)), null),

  // Its place in its conversation, and its form.
  OPENS_CONVERSATION(
      KEYWORDS,
      (m, d) -> flag(m.before(d) == NONE && m.table.episode(d).role() == Role.USER),
      null),
  SAME_SUBJECT_AS_BEFORE(PASSAGES, (m, d) -> m.meaning.continuity(d), null),
  ASIDE(PASSAGES, null, (m, c) -> m.sentences.aside(c)),
  SAID_ALONE(KEYWORDS, null, (m, c) -> m.sentences.shareOfMessage(c)),
  RECENT(KEYWORDS, null, (m, c) -> c.row() == null ? 1 : (c.doc() + 1.0) / m.table.docs()),
  REPLIES(KEYWORDS, null, (m, c) -> flag(c.row() != null && c.row().question() != null)),
  FIRST_PERSON(KEYWORDS, (m, d) -> flag(m.form(d).has(Trait.SELF)), null),
  HOLDS_NAMES(KEYWORDS, (m, d) -> Math.min(1, m.form(d).names() / 3.0), null),
  STANDING_WISH(KEYWORDS, (m, d) -> flag(m.form(d).isWish()), null),
  QUESTION(KEYWORDS, (m, d) -> m.table.length(d) < 12 ? m.form(d).asking() : 0, null),
  LENGTH(KEYWORDS, (m, d) -> Math.min(1, Math.log(1 + m.table.length(d) / 60.0) / 2), null),
  ASSISTANT(KEYWORDS, (m, d) -> flag(m.table.isAnswer(d)), null),

  // What a sentence tells, whatever the message.
  LASTING(sentence -> sentence.gist().is(Mark.LASTING)),
  TELLS_CHANGE(SentenceFeatures::change),
  HAZARD(sentence -> sentence.gist().is(Mark.HAZARD)),

  TASTE(sentence -> flag(sentence.has(Trait.TASTE)));

  static final List<Signal> ALL = List.of(values());

  private final Basis needs;
  private final @Nullable OfEpisode ofEpisode;
  private final @Nullable ToDoubleBiFunction<Match, BlockCandidate> ofSentence;
  private final ToDoubleFunction<SentenceFeatures> alone;

  Signal(
      Basis needs,
      @Nullable OfEpisode ofEpisode,
      @Nullable ToDoubleBiFunction<Match, BlockCandidate> ofSentence) {
    this.needs = needs;
    this.ofEpisode = ofEpisode;
    this.ofSentence = ofSentence;
    this.alone = sentence -> 0;
  }

  Signal(ToDoubleFunction<SentenceFeatures> alone) {
    this.needs = KEYWORDS;
    this.ofEpisode = null;
    this.ofSentence = (match, candidate) -> alone.applyAsDouble(candidate.says());
    this.alone = alone;
  }

  /** Returns the name under which a hit's explanation and the table of weights list it. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  /** Returns whether it can be measured, on a basis, of episodes or else of sentences. */
  public boolean isUsedWith(Basis basis, boolean ofEpisodes) {
    return basis.compareTo(needs) <= 0 && (ofEpisodes ? ofEpisode != null : ofSentence != null);
  }

  double of(Match match, BlockCandidate candidate) {
    if (candidate.isEpisode()) {
      return ofEpisode == null ? 0 : ofEpisode.of(match, candidate.doc());
    }
    return ofSentence == null ? 0 : ofSentence.applyAsDouble(match, candidate);
  }

  /** Returns its value if that depends on nothing but the sentence, and otherwise 0. */
  double alone(SentenceFeatures sentence) {
    return alone.applyAsDouble(sentence);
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

  private interface OfEpisode {
    double of(Match match, int doc);
  }
}
