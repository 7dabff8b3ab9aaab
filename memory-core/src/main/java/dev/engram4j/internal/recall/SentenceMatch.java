package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.embed.TokenSigns;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.text.Word;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How an owner's statements and facts compare with a query. */
final class SentenceMatch {
  // The rough score of a scan, beside a statement's prior. Its weights need only be good enough to
  // keep the best on the list.
  private static final float SCAN_MEANING = 8;

  private static final float SCAN_WORDS = 2;
  private static final float SCAN_AREA = 3;

  private static final int MOST_TERMS = 6;

  /** The evidence from which a sentence is related to the query. */
  private static final double RELATED = 0.2;

  /** The same for a note, whose cues give it more chances. */
  private static final double NOTE_RELATED = 0.22;

  // What it adds to that evidence to be surely of the query's area, to tell of a change, and to
  // tell of a hazard, which costs most if it is missed.
  private static final double SAME_AREA = 0.2;
  private static final double CHANGE = 0.3;
  private static final double HAZARD = 0.25;

  /** The likeness of a word to a sentence that has no token vectors yet. */
  private static final float UNKNOWN_LIKENESS = 0.15f;

  /** The cosine that is assumed between a message and a neighbour that it does not have. */
  private static final float NO_NEIGHBOUR = 0.15f;

  /** A fact with a lower cosine is not searched for synonyms. */
  private static final double LEAST_COSINE = 0.1;

  /** A note's cosine is a mean of three, so it varies less than a sentence's, and tells more. */
  private static final double OF_NOTE = 2;

  /** What it adds to a note's cosine that its cues hold all of the query's terms. */
  private static final double CUE_WORDS = 0.6;

  // The evidence of a cue from which the message is related to it, and is a request like it.
  private static final double NEAR_CUE = 0.33;

  private static final double LIKE_CUE = 0.45;

  private static final double ALL = 0.99;

  private final Match match;
  private final EpisodeTable episodes;
  private final StatementTable table;
  private final FactTable facts;
  private final float @Nullable [] asked;
  private final Centring centring;
  private final List<Term> terms;

  SentenceMatch(Match match) {
    this.match = match;
    episodes = match.table;
    table = episodes.statements;
    facts = match.corpus.index().facts();
    boolean hasStatements = table.sketches.comparable(match.query.meaning) != null;
    Sketches all = hasStatements ? table.sketches : facts.sketches;
    asked = all.comparable(match.query.meaning);
    centring = new Centring(all.mean(), asked);
    terms = match.keywords.terms;
  }

  boolean isPossible() {
    return asked != null;
  }

  /** Returns the statements that are worth the exact signals. */
  List<BlockCandidate> statements(int count) {
    float[] scores = new float[table.size()];
    if (table.sketches.comparable(asked) != null) {
      table.sketches.estimate(centring.direction, scores);
    }
    float[] ofArea = StatementTable.byArea(match.query.gist()::in);
    for (int number = 0; number < scores.length; number++) {
      int doc = table.docs[number];
      scores[number] =
          SCAN_MEANING * scores[number]
              + SCAN_WORDS * match.keywords.score(doc)
              + SCAN_AREA * ofArea[table.areas[number]]
              + table.priors[number];
    }
    for (Term term : terms) {
      int[] notes = table.notes.postings.of(term.word().term());
      for (int i = 1; i <= notes[0]; i++) {
        scores[Postings.doc(notes[i])] += SCAN_WORDS * term.weight();
      }
    }
    return Arrays.stream(TopK.among(scores, count, match::mayQuote))
        .mapToObj(number -> BlockCandidate.of(table.row(number)))
        .toList();
  }

  /** Returns the facts that are worth the exact signals. */
  List<BlockCandidate> facts(int count) {
    int[] held = facts.held(terms);
    float[] cosines = new float[facts.docs()];
    float[] comparable = facts.sketches.comparable(asked);
    if (comparable != null) {
      facts.sketches.estimate(comparable, cosines);
    }
    int[] docs = match.facts.docs;
    TopK best = new TopK(count);
    for (int i = 0; i < docs.length; i++) {
      if (docs[i] != NONE) {
        float cosine = match.query.scale.standardise(cosines[docs[i]]);
        best.offer(i, (float) match.floor.evidence(cosine, held[docs[i]]));
      }
    }
    return Arrays.stream(best.numbers())
        .mapToObj(i -> of(match.corpus.facts().current().get(i)))
        .toList();
  }

  BlockCandidate of(Fact fact) {
    return BlockCandidate.of(fact, facts.sentence(fact, table.calibration));
  }

  /** Returns how surely a sentence is on the query's matter, on the scale of the {@link Floor}. */
  double evidence(BlockCandidate candidate) {
    SentenceFeatures sentence = candidate.says();
    int held = held(sentence);
    if (asked == null || !sentence.hasVector()) {
      return match.floor.evidence(held);
    }
    double cosine = cosine(sentence);
    double evidence = match.floor.evidence(cosine, held);
    return cosine < LEAST_COSINE || candidate.fact() == null
        ? evidence
        : Math.max(
            evidence,
            match.floor.ofSynonym(cosine, held, sentence.tokens(), match.facts.docs.length));
  }

  /** Ranking puts something first even if nothing bears on the query, so this asks for a link. */
  boolean isRelated(BlockCandidate candidate) {
    boolean sharesWords = match.floor.evidence(held(candidate.says())) >= NEAR_CUE;
    if (isJudgedByCuesAlone(candidate)) {
      return sharesWords || evidence(candidate) >= RELATED || ofCues(candidate) >= NEAR_CUE;
    }

    double area = match.query.gist().shares(candidate.says().gist(), Area.ALL);
    if (candidate.hasCues()) {
      return sharesWords
          || Math.max(evidence(candidate), ofCues(candidate)) + SAME_AREA * Math.sqrt(area)
              >= NOTE_RELATED;
    }
    return evidence(candidate)
            + SAME_AREA * Math.sqrt(area)
            + CHANGE * candidate.says().change()
            + HAZARD * candidate.says().gist().is(Mark.HAZARD)
        >= RELATED;
  }

  /** The rules' areas and marks are a poor guess in other languages, and a note can do without. */
  boolean isJudgedByCuesAlone(BlockCandidate candidate) {
    return !match.query.intent.isEnglish() && !match.notes.behind(candidate).isEmpty();
  }

  /** Returns whether the query is a request that a note's cues foresaw. */
  boolean isForeseenBy(BlockCandidate candidate) {
    return ofCues(candidate) > LIKE_CUE;
  }

  /** Returns the evidence of a note without its cues. */
  double ofQuote(BlockCandidate note) {
    return evidenceOf(note.says()::dotOfOwnWords, note.says()::holds);
  }

  /** Returns whether a note and its cues hold every subject word of the query. */
  boolean holdsAllSubjects(BlockCandidate note) {
    return match.floor.share(held(note.says())) > ALL;
  }

  /** Returns the evidence of a note's nearest cue, or 0 for anything that has no cues. */
  double ofCues(BlockCandidate candidate) {
    NoteFeatures noted = candidate.isEpisode() ? null : candidate.says().noted;
    return noted == null ? 0 : evidenceOf(noted::nearestCue, noted::cuesHold);
  }

  private double evidenceOf(Function<float[], Float> dot, Predicate<Word> holds) {
    return asked == null
        ? match.floor.evidence(held(holds))
        : match.floor.evidence(match.query.scale.standardise(dot.apply(asked)), held(holds));
  }

  /** Returns a bit for each of the query's terms that a sentence holds, or a cue of it. */
  int held(SentenceFeatures sentence) {
    NoteFeatures noted = sentence.noted;
    return held(sentence::holds) | (noted == null ? 0 : held(noted::cuesHold));
  }

  /** Returns a bit for each of the query's terms that passes a test. */
  int held(Predicate<Word> holds) {
    int held = 0;
    for (int t = 0; t < terms.size(); t++) {
      held |= holds.test(terms.get(t).word()) ? 1 << t : 0;
    }
    return held;
  }

  /** Returns the cosine with the query, on the standard scale. */
  double cosine(SentenceFeatures sentence) {
    return asked == null || !sentence.hasVector()
        ? MeaningMatch.COSINE_OF_ALL_KEYWORDS * match.keywords.weightOf(held(sentence))
        : match.query.scale.standardise(sentence.dot(asked));
  }

  /** Returns the cosine once what all of the owner's statements share is taken from both sides. */
  double distinct(BlockCandidate candidate) {
    SentenceFeatures sentence = candidate.says();
    if (asked == null || !sentence.hasVector()) {
      return cosine(sentence);
    }
    NoteFeatures noted = sentence.noted;
    double cosine = centring.cosine(sentence.dot(asked), sentence.dot(centring.mean));
    return noted == null
        ? cosine
        : OF_NOTE * cosine + CUE_WORDS * match.keywords.weightOf(held(noted::cuesHold));
  }

  /** Returns the weighted mean likeness of the query's rarest words to the nearest here. */
  double similarWords(BlockCandidate candidate) {
    Row row = candidate.row();
    Vectors vectors = row == null ? null : episodes.vectors(row.doc());
    TokenSigns tokens =
        row == null || vectors == null
            ? candidate.says().tokens()
            : vectors.tokens().within(row.range());
    if (terms.isEmpty() || (vectors == null && tokens.dimensions() == 0)) {
      return UNKNOWN_LIKENESS;
    }
    double sum = 0;
    double total = 0;
    for (Term term : terms.subList(0, Math.min(MOST_TERMS, terms.size()))) {
      sum += term.weight() * term.likenessIn(tokens);
      total += term.weight();
    }
    return sum / total;
  }

  /**
   * Returns how unlike the user's messages before and after it a sentence is. What belongs to the
   * task at hand passes with the task, whereas an aside was worth bringing up for its own sake.
   */
  double aside(BlockCandidate candidate) {
    int before = match.before(match.before(candidate.doc()));
    int after = match.after(match.after(candidate.doc()));
    return 1 - (likeness(candidate.says(), before) + likeness(candidate.says(), after)) / 2;
  }

  double shareOfMessage(BlockCandidate candidate) {
    Row row = candidate.row();
    return row == null
        ? 1
        : (double) row.range().length() / episodes.episode(row.doc()).text().length();
  }

  private float likeness(SentenceFeatures sentence, int doc) {
    Vectors other = doc == NONE ? null : episodes.vectors(doc);
    return other == null || !sentence.hasVector()
        ? NO_NEIGHBOUR
        : match.query.scale.standardise(sentence.cosine(other));
  }
}
