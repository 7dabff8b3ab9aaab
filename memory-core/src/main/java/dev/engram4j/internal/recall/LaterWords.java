package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.recall.StatementTable.Row;
import dev.engram4j.internal.recall.Weights.Weighed;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the later word on a claim: what its speaker has since said on the same matter. That is a
 * sentence much like it, or one that tells of a change and shares its area of life, a name or some
 * of its meaning. Which of the two holds is left to the model, which sees both with their dates.
 */
final class LaterWords {
  /** The strength from which a sentence bears on a claim, on the scale of a cosine. */
  private static final float BEARS = 0.58f;

  // What a sure change adds to the cosine: by itself, in the same area, and with a shared name.
  private static final float CHANGE = 0.1f;
  private static final float SAME_AREA = 0.75f;
  private static final float SHARED_NAME = 0.25f;

  private static final float SLIGHT_CHANGE = 0.25f;
  private static final float SURE_CHANGE = 0.85f;

  /** What the area counts for where a second value need not replace the first, as with likings. */
  private static final float AREA_OF_MANY = 0.08f;

  /** What is taken off within a conversation, where like sentences mostly elaborate. */
  private static final float ELABORATION = 0.4f;

  /** The most by which a rough likeness is taken to fall short of the cosine. */
  private static final float ROUGHNESS = 0.1f;

  /** Of the changes that do not match the query itself, only the newest are looked at. */
  private static final int MOST_CHANGES = 150;

  /** Allows for clocks that differ, when what comes after the moment of asking is left out. */
  private static final long SKEW_SECONDS = 3_600;

  private static final int MEASURED = 3;
  private static final int AREAS = Area.values().length;

  private final Match match;
  private final EpisodeTable episodes;
  private final StatementTable table;

  // The newest changes and all that matches the query, newest first: each one's number, time,
  // thread, and how surely it tells of a change.
  private final int[] candidates;
  private final long[] seconds;
  private final int[] threads;
  private final float[] changes;

  /**
   * A claim that a later sentence may bear on.
   *
   * @param thread its conversation, if it is from one
   * @param inArea the probability that it is of the area with an ordinal
   * @param mayFollow what else a later sentence must meet
   */
  private record Earlier(
      SentenceFeatures sentence,
      long second,
      int thread,
      IntToDoubleFunction inArea,
      Predicate<Row> mayFollow) {}

  /** Takes the statements that were chosen for the query. */
  LaterWords(Match match, List<Weighed> statements) {
    this.match = match;
    episodes = match.table;
    table = episodes.statements;
    candidates = match.query.profile.statements() == 0 ? new int[0] : candidates(statements);
    seconds = IntStream.of(candidates).mapToLong(this::secondOf).toArray();
    threads = IntStream.of(candidates).map(n -> episodes.threads.of(table.docs[n])).toArray();
    changes = new float[candidates.length];
    for (int i = 0; i < changes.length; i++) {
      changes[i] = sureness(table.change[candidates[i]]);
    }
  }

  /** Returns the later words on a statement. */
  List<RankedCandidate> onStatement(int number) {
    return onStatement(number, table.row(number).sentence().gist()::in);
  }

  private List<RankedCandidate> onStatement(int number, IntToDoubleFunction inArea) {
    Row row = table.row(number);
    int doc = row.doc();
    Predicate<Row> mayFollow =
        later ->
            (match.saidSecond(doc) == episodes.second(doc)
                    ? episodes.isLater(later.doc(), doc)
                    : later.doc() > doc)
                && episodes.haveOneAuthor(later.doc(), doc);
    int thread = episodes.threads.of(doc);
    Earlier claim = new Earlier(row.sentence(), match.saidSecond(doc), thread, inArea, mayFollow);
    List<RankedCandidate> later = new ArrayList<>(on(claim));
    // A sentence may make several claims, which its facts tell apart better than its vector does.
    Episode episode = episodes.episode(doc);
    for (Fact fact : match.facts.singleValuedFrom(episode.id())) {
      if (Words.mentions(row.range().of(episode.text()), fact.value())) {
        later.addAll(onFact(fact));
      }
    }
    return later;
  }

  /** Returns the later words on the statement of an episode that is nearest to the query. */
  List<RankedCandidate> onEpisode(int doc) {
    float[] asked = table.sketches.comparable(match.query.meaning);
    int nearest = -1;
    float best = Float.NEGATIVE_INFINITY;
    for (int number = table.first(doc); number < table.end(doc); number++) {
      if (table.tells(number)) {
        float score =
            asked == null ? table.priors[number] : table.row(number).sentence().dot(asked);
        nearest = score > best ? number : nearest;
        best = Math.max(best, score);
      }
    }
    if (nearest < 0) {
      return List.of();
    }
    // An episode that answers the query is of the query's area, whatever its own words.
    Gist wanted = match.query.intent.gist();
    Gist own = table.row(nearest).sentence().gist();
    return onStatement(nearest, area -> Math.max(own.in(area), wanted.in(area)));
  }

  /**
   * Returns the later words on a fact. They tell of a change or, if its key has one value, at least
   * lack that value. Nothing that is said bears on a locked fact.
   */
  List<RankedCandidate> onFact(Fact fact) {
    if (candidates.length == 0 || match.query.ranking.keyRules().isLocked(fact)) {
      return List.of();
    }
    SentenceFeatures sentence = match.corpus.index().facts().sentence(fact, table.calibration);
    float share = fact.singleValued() ? 1 : AREA_OF_MANY;
    Predicate<Row> mayFollow =
        row -> {
          Episode episode = episodes.episode(row.doc());
          return episode.time().isAfter(fact.time())
              && !fact.episodeIds().contains(episode.id())
              && (row.sentence().change() > 0.5
                  || (fact.singleValued()
                      && !Words.mentions(row.range().of(episode.text()), fact.value())));
        };
    IntToDoubleFunction inArea = area -> share * sentence.gist().in(area);
    return on(new Earlier(sentence, fact.time().getEpochSecond(), NONE, inArea, mayFollow));
  }

  /**
   * Returns the sentence that bears most on a claim, the last one of its area, which may undo it
   * again, and the best of another area, since a claim may be of two.
   */
  private List<RankedCandidate> on(Earlier claim) {
    List<Weighed> links = linksFrom(claim);
    long wording = claim.sentence().wording();
    List<Weighed> ranked =
        links.stream()
            .filter(link -> table.row(link.number()).sentence().wording() != wording)
            .sorted(Weighed.BEST_FIRST)
            .toList();
    if (ranked.isEmpty()) {
      return List.of();
    }
    Predicate<Weighed> ofSameArea =
        link -> table.areas[link.number()] == table.areas[ranked.get(0).number()];
    return Stream.of(
            ranked.stream().findFirst(),
            links.stream()
                .filter(ofSameArea)
                .max(Comparator.comparingLong(link -> secondOf(link.number()))),
            ranked.stream().filter(ofSameArea.negate()).findFirst())
        .flatMap(Optional::stream)
        .distinct()
        .map(link -> match.quote(link, List.of()))
        .toList();
  }

  /** Estimates the strength of every candidate, and measures that of the best few and the last. */
  private List<Weighed> linksFrom(Earlier claim) {
    SentenceFeatures sentence = claim.sentence();
    float[] ofArea = new float[AREAS];
    for (int area = 0; area < AREAS; area++) {
      ofArea[area] = SAME_AREA * (float) Math.sqrt(claim.inArea().applyAsDouble(area));
    }
    long names = sentence.nameBits();
    long terms = sentence.termBits();
    TopK best = new TopK(MEASURED);
    int last = -1;
    for (int i = 0; i < candidates.length && seconds[i] >= claim.second(); i++) {
      int number = candidates[i];
      float likeness = table.roughCosine(number, sentence.signs());
      if (Float.isNaN(likeness)) {
        likeness = sentence.likenessOfWords(table.row(number).sentence());
      }
      boolean mayShareName =
          ((names & table.termBits[number]) | (terms & table.nameBits[number])) != 0;
      float estimate = likeness + added(claim, i, ofArea, false);
      if (mayShareName
          && estimate + changes[i] * SHARED_NAME >= BEARS - ROUGHNESS
          && sentence.sharesNameWith(table.row(number).sentence())) {
        estimate += changes[i] * SHARED_NAME;
      }
      if (estimate >= BEARS - ROUGHNESS && estimate > best.bar() && mayFollow(claim, number)) {
        best.offer(i, estimate);
        last = last < 0 && estimate >= BEARS ? i : last;
      }
    }
    List<Weighed> links = new ArrayList<>();
    for (int i :
        IntStream.concat(IntStream.of(best.numbers()), IntStream.of(last)).distinct().toArray()) {
      if (i >= 0) {
        SentenceFeatures later = table.row(candidates[i]).sentence();
        float likeness =
            sentence.hasVector() && later.hasVector()
                ? match.query.scale.standardise(sentence.cosine(later))
                : sentence.likenessOfWords(later);
        float strength = likeness + added(claim, i, ofArea, sentence.sharesNameWith(later));
        if (strength >= BEARS) {
          links.add(
              new Weighed(candidates[i], strength, () -> Map.of("later word", (double) strength)));
        }
      }
    }
    return links;
  }

  /** Returns what a candidate's telling of a change adds to its likeness with a claim. */
  private float added(Earlier claim, int i, float[] ofArea, boolean sharesName) {
    int number = candidates[i];
    float shared =
        ofArea[table.areas[number]] * table.inArea[number] + (sharesName ? SHARED_NAME : 0);
    return changes[i] * (CHANGE + shared)
        - (threads[i] == claim.thread() ? ELABORATION * (1 - changes[i]) : 0);
  }

  private boolean mayFollow(Earlier claim, int number) {
    return match.mayFollow(table.docs[number]) && claim.mayFollow().test(table.row(number));
  }

  /** Gives no credit for the slight look of a change that most sentences have. */
  private static float sureness(float change) {
    float share = (change - SLIGHT_CHANGE) / (SURE_CHANGE - SLIGHT_CHANGE);
    return Math.max(0, Math.min(1, share));
  }

  private long secondOf(int number) {
    return episodes.second(table.docs[number]);
  }

  private int[] candidates(List<Weighed> statements) {
    BitSet numbers = new BitSet();
    int change = table.changes.length() - 1;
    for (int count = 0; change >= 0 && count < MOST_CHANGES; count++) {
      numbers.set(change);
      change = table.changes.previousSetBit(change - 1);
    }
    statements.forEach(statement -> numbers.set(statement.number()));
    for (int doc : match.shortlist) {
      numbers.set(table.first(doc), table.end(doc));
    }
    long latest = match.query.now.toEpochSecond() + SKEW_SECONDS;
    return numbers.stream()
        .filter(n -> !Float.isNaN(table.change[n]) && secondOf(n) <= latest)
        .boxed()
        .sorted(Comparator.comparingLong(n -> -secondOf(n)))
        .mapToInt(Integer::intValue)
        .toArray();
  }
}
