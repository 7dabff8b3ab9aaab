package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.embed.MessageKind;
import dev.engram4j.internal.embed.TokenSigns;
import dev.engram4j.internal.embed.Vectors;
import java.util.List;

/**
 * Decides whether a memory bears on the query at all. Ranking always puts something first, so this
 * looks at absolute evidence, on the scale of a cosine.
 */
final class Floor {
  /** Once one episode has cleared the floor, others need only this share of it. */
  private static final double FOLLOWER = 0.6;

  /** Such an episode is also dropped if its log relevance is more than this below the best. */
  private static final double FOLLOWER_GAP = 5;

  // The multiples of the floor that an episode needs if nobody asks what was said: to bear on a
  // task, and to bear on a request if it states nothing or the request is long, and so like much.
  private static final double OF_TASK = 1.2;
  private static final double OF_LOOSE_MATCH = 2;

  private static final double REPEATED = 0.85;

  /** A request with more subject words than this is long. */
  private static final int FEW_SUBJECTS = 5;

  /** What a neighbour's evidence is worth: a reply seldom repeats the words of the query. */
  private static final double NEIGHBOUR = 0.9;

  /**
   * Added to the cosine if the query names the episode's speaker, or a past day that it is from.
   */
  private static final double NAMED = 0.08;

  // Evidence for holding all of the query's subject words: added to a cosine; on its own; and on
  // its own in a text so long that the words may lie past the embedded part.
  private static final double KEYWORDS_ADDED = 0.25;
  private static final double KEYWORDS_ALONE = 0.4;
  private static final double KEYWORDS_BEYOND_VECTORS = 0.7;

  /**
   * Evidence for holding all of the subject words, in a language that the embedder may not know.
   */
  private static final double KEYWORDS_FOREIGN = 0.85;

  /** An ending this short is punctuation or emoji that the embedder passed over. */
  private static final int NEGLIGIBLE_CHARS = 20;

  // Multiple comparisons: the more memories, the likelier a chance match, so subtract a penalty
  // that grows with log(count) beyond a few.
  private static final double FEW = 20;
  private static final double CROWD_DISCOUNT = 0.04;

  /** What a sure question of general knowledge adds to the floor, as a share of it. */
  private static final double IMPERSONAL = 0.7;

  private final Match match;
  private final double floor;

  /** The evidence that it takes to recall anything for this query. */
  final double bar;

  /** Whether the query may be after what was said, rather than just ask for help. */
  final boolean looksBack;

  private final boolean isEnglish;
  private final int subjects;

  Floor(Match match) {
    this.match = match;
    floor = match.query.profile.floor();
    // A question about someone who speaks in these conversations only looks like general knowledge.
    double general =
        match.keywords.namesAnySpeaker() ? 0 : match.query.intent.is(MessageKind.GENERAL);
    isEnglish = match.query.intent.isEnglish();
    looksBack =
        floor == 0
            || match.query.profile.recordsSteps()
            || match.keywords.namesAnySpeaker()
            || match.query.mayLookBack();
    bar = floor * (1 + (isEnglish ? IMPERSONAL * Math.max(0, 2 * general - 1) : 0));
    List<Term> terms = match.keywords.terms;
    int set = 0;
    for (int t = 0; t < terms.size(); t++) {
      set |= terms.get(t).isSubject() ? 1 << t : 0;
    }
    subjects = set;
  }

  /** Returns whether an episode is evidence enough that memory holds something relevant. */
  boolean isClearedBy(int doc) {
    return reaches(doc, bar) || hasSynonym(doc);
  }

  /** Returns whether an episode is worth weighing, given that some episode cleared the floor. */
  boolean admits(int doc) {
    return reaches(doc, FOLLOWER * floor) || hasSynonym(doc);
  }

  /** Returns whether an admitted episode is worth a line of its own. */
  boolean isWorthLine(int doc) {
    if (looksBack || !match.query.isRequest()) {
      return looksBack || own(doc) >= OF_TASK * floor;
    }
    if (match.table.statements.notes.speakFor(doc)) {
      return isRepeated(doc);
    }
    // A request has no use for an old answer, and more for a statement than for an old question.
    boolean isLoose =
        match.table.statements.of(doc).isEmpty() || Integer.bitCount(subjects) > FEW_SUBJECTS;
    return !match.table.isAnswer(doc) && own(doc) >= (isLoose ? OF_LOOSE_MATCH : 1) * floor;
  }

  /** Returns whether the query all but repeats an episode, whose answer is then of use again. */
  boolean isRepeated(int doc) {
    return own(doc) >= REPEATED;
  }

  /** Returns whether an admitted episode may be recalled, when it is so far below the best. */
  boolean keeps(int doc, double gap) {
    return gap <= FOLLOWER_GAP || isClearedBy(doc);
  }

  /** Returns the evidence of a text with a cosine and a set of the query's terms. */
  double evidence(double cosine, int terms) {
    double share = share(terms);
    return Math.max(Math.max(0, cosine) + KEYWORDS_ADDED * share * share, KEYWORDS_ALONE * share);
  }

  /**
   * Returns the evidence of matching terms in a text that has no vector. Any match counts for some.
   */
  double evidence(int terms) {
    double share = share(terms);
    return share == 0 ? 0 : 0.25 + 0.5 * share;
  }

  /**
   * Returns the evidence of a text that has a word much like one of the query's, as "PostgreSQL" is
   * like "database". Such a text's cosine alone is often no higher than an unrelated one's.
   *
   * @param held the terms that the text holds, which count as keywords and not here
   * @param among how many memories had the chance
   */
  double ofSynonym(double cosine, int held, TokenSigns text, int among) {
    List<Term> terms = match.keywords.terms;
    double nearest = 0;
    // The pieces into which a model cuts foreign words are alike by chance.
    int compared = isEnglish ? TokenMatch.MOST_TERMS : 0;
    for (int t = 0; t < Math.min(terms.size(), compared); t++) {
      if ((subjects & ~held & (1 << t)) != 0) {
        nearest = Math.max(nearest, terms.get(t).likenessIn(text));
      }
    }
    // A query with more terms has more chances of a chance match, too.
    double chances = among * Math.max(1, Integer.bitCount(subjects) / 4.0);
    return (cosine + nearest) / 2 - CROWD_DISCOUNT * Math.log(Math.max(1, chances / FEW));
  }

  private boolean hasSynonym(int doc) {
    Vectors vectors = match.table.vectors(doc);
    if (vectors == null || match.query.isOnlyCodes) {
      return false;
    }
    double cosine = match.meaning.of(doc).plain();
    int among = match.table.live();
    return cosine >= floor / 3
        && ofSynonym(cosine, match.keywords.held(doc), vectors.tokens(), among) >= bar;
  }

  /** Returns the share of the query's subject words, by weight, that are among some terms. */
  double share(int terms) {
    return (terms & subjects) == 0
        ? 0
        : match.keywords.weightOf(terms & subjects) / match.keywords.weightOf(subjects);
  }

  private boolean reaches(int doc, double least) {
    if (least == 0) {
      return true;
    }
    if (match.query.isOnlyCodes) {
      return match.keywords.held(doc) != 0;
    }
    if (match.query.isOnlyAboutTime()) {
      return match.dates.isWithin(doc) || match.dates.isMentioned(doc);
    }
    // An episode borrows evidence from the one before it. It borrows from the one after it only if
    // it has some of its own, or it could outrank that match on its form alone.
    double own = own(doc);
    return own >= least
        || NEIGHBOUR * own(match.before(doc)) >= least
        || (own > 0 && NEIGHBOUR * own(match.after(doc)) >= least);
  }

  /** Returns the evidence of an episode, without what it may borrow from its neighbours. */
  double own(int doc) {
    if (doc == NONE) {
      return 0;
    }
    int held = match.keywords.held(doc);
    Vectors vectors = match.table.vectors(doc);
    if (vectors == null || !match.meaning.isPossible()) {
      return evidence(match.keywords.begun(doc));
    }
    boolean named =
        match.keywords.namesSpeaker(doc) > 0
            || (match.query.asksAboutPastDays && match.dates.isWithin(doc));
    double evidence = evidence(match.meaning.of(doc).plain() + (named ? NAMED : 0), held);
    if (!isEnglish) {
      return Math.max(evidence, KEYWORDS_FOREIGN * share(match.keywords.begun(doc)));
    }
    int beyond = match.table.episode(doc).text().length() - vectors.end(vectors.passages() - 1);
    return beyond > NEGLIGIBLE_CHARS
        ? Math.max(evidence, KEYWORDS_BEYOND_VECTORS * share(held))
        : evidence;
  }
}
