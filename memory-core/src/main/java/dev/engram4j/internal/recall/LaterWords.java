package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;
import static java.util.Objects.requireNonNull;

import dev.engram4j.Role;
import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the later word on a claim: what its speaker has since said, or the application has since
 * recorded, on the same matter. That is a sentence much like it, or one that tells of a change and
 * shares its area of life, a name or some of its meaning. Between notes, the model that took them
 * has said which it is. Which of the two holds is left to the model, which sees both with their
 * dates.
 */
final class LaterWords {
  /** The strength from which a sentence bears on a claim, on the scale of a cosine. */
  private static final float BEARS = 0.72f;

  // What a sure change adds to the cosine: by itself, in the same area, and with a shared name.
  private static final float CHANGE = 0.1f;
  private static final float SAME_AREA = 0.75f;
  private static final float SHARED_NAME = 0.25f;

  // A stale answer does more harm than a stale aside. So for a claim with the evidence of an
  // answer, a sure change of no clear area, which may be about anything, adds this too.
  private static final float UNCLEAR_CHANGE = 0.5f;
  private static final float ANSWERS = 0.55f;

  private static final float SLIGHT_CHANGE = 0.25f;
  private static final float SURE_CHANGE = 0.75f;

  /** What the area counts for where a second value need not replace the first, as with likings. */
  private static final float AREA_OF_MANY = 0.08f;

  /** What is taken off within a conversation, where like sentences mostly elaborate. */
  private static final float ELABORATION = 0.4f;

  /** The most by which a rough likeness is taken to fall short of the cosine. */
  private static final float ROUGHNESS = 0.1f;

  /** Of the changes that do not match the query itself, only the newest are looked at. */
  private static final int MOST_CHANGES = 150;

  private static final int MEASURED = 3;
  private static final float[] NO_AREAS = {};

  /**
   * The probability that a sentence changes what was just said, from which it counts as doing so.
   */
  private static final float AMENDS = 0.2f;

  private final Match match;
  private final EpisodeTable episodes;
  private final StatementTable table;

  // The newest changes and all that matches the query, newest first: each one's number, time,
  // thread, how surely it tells of a change and, if at all, the probability of each area.
  private final int[] candidates;
  private final long[] seconds;
  private final int[] threads;
  private final float[] changes;
  private final float[][] areas;
  private final boolean hasEvents;

  /**
   * A claim that a later sentence may bear on.
   *
   * @param thread its conversation, if it is from one
   * @param inArea the probability that it is of an area
   * @param mayFollow what else a later sentence must meet
   */
  private record Earlier(
      SentenceFeatures sentence,
      long second,
      int thread,
      ToDoubleFunction<Area> inArea,
      Predicate<Row> mayFollow) {}

  /** Takes the sentences that were weighed for the query. */
  LaterWords(Match match, List<Weighed> sentences) {
    this.match = match;
    episodes = match.table;
    table = episodes.statements;
    candidates = match.query.profile.statements() == 0 ? new int[0] : candidates(sentences);
    hasEvents = IntStream.of(candidates).anyMatch(number -> table.row(number).isEvent());
    seconds = IntStream.of(candidates).mapToLong(this::secondOf).toArray();
    threads = IntStream.of(candidates).map(n -> episodes.threads.of(table.docs[n])).toArray();
    changes = new float[candidates.length];
    areas = new float[candidates.length][];
    for (int i = 0; i < changes.length; i++) {
      changes[i] = sureness(table.change[candidates[i]]);
      areas[i] =
          changes[i] == 0
              ? NO_AREAS
              : StatementTable.byArea(table.row(candidates[i]).sentence().gist()::in);
    }
  }

  /** Returns the later words on a candidate. The "log" of each is its strength. */
  List<Weighed> on(BlockCandidate candidate) {

    boolean isNoted = !match.notes.behind(candidate).isEmpty();
    // A model that noted both has compared them, so its silence outranks the rules' guess.
    return Stream.concat(
            linkedTo(candidate).stream(),
            guessed(candidate).stream()
                .filter(word -> !isNoted || match.notes.behind(word.candidate()).isEmpty()))
        .toList();
  }

  /** Returns only those that a model has named, which take no search. */
  List<Weighed> linkedTo(BlockCandidate candidate) {
    return match.notes.outdating(candidate).stream()
        .filter(any -> match.query.profile.statements() > 0)
        .map(row -> Weighed.by("later word", 1, BlockCandidate.of(row)))
        .toList();
  }

  private List<Weighed> guessed(BlockCandidate candidate) {
    if (candidates.length == 0) {
      return List.of();
    }
    Fact fact = candidate.fact();
    Row row = candidate.row();
    boolean answers = match.evidence(candidate) >= ANSWERS;
    List<Weighed> words =
        fact != null
            ? onFact(fact, answers)
            : row != null
                ? onStatement(row, row.sentence().gist()::in, answers)
                : onEpisode(candidate.doc(), answers);
    Stream<Weighed> amendments =
        Stream.concat(Stream.of(candidate.doc()), words.stream().map(Weighed::doc))
            .flatMap(this::amendmentsOf);
    return Stream.concat(words.stream(), amendments).toList();
  }

  /**
   * "Oops, with an s" shares nothing with what it corrects, but it is its writer's next message.
   */
  private Stream<Weighed> amendmentsOf(int doc) {
    int next = match.after(doc);
    next = next != NONE && episodes.isAnswer(next) ? match.after(next) : next;
    if (next == NONE || !match.mayFollow(next) || !episodes.haveOneAuthor(doc, next)) {
      return Stream.empty();
    }
    return table.of(next).stream()
        .filter(row -> !table.isPassedOver(row.number()))
        .filter(row -> row.sentence().change() * row.sentence().gist().is(Mark.LEANS) >= AMENDS)
        .map(row -> Weighed.by("later word", 1, BlockCandidate.of(row)));
  }

  /** Returns the doc of the last of the later words on a candidate, or {@link DocTable#NONE}. */
  int latestOn(BlockCandidate candidate) {
    return on(candidate).stream()
        .map(Weighed::doc)
        .max(Comparator.comparingLong(episodes::second))
        .orElse(NONE);
  }

  private List<Weighed> onStatement(Row row, ToDoubleFunction<Area> inArea, boolean answers) {
    List<Weighed> later = new ArrayList<>(on(claimOf(row.doc(), row.sentence(), inArea), answers));
    // A sentence may make several claims, which its facts tell apart better than its vector does.
    Episode episode = episodes.episode(row.doc());
    for (Fact fact : match.facts.from(episode)) {
      if (fact.singleValued() && Words.mentions(row.range().of(episode.text()), fact.value())) {
        later.addAll(onFact(fact, answers));
      }
    }
    return later;
  }

  /** An episode claims what its statement does that is nearest to the query, if it has any. */
  private List<Weighed> onEpisode(int doc, boolean answers) {
    // An episode that answers the query is of the query's area, whatever its own words.
    Gist wanted = match.query.gist();
    Optional<Row> nearest =
        table.of(doc).stream()
            .filter(row -> table.tells(row.number()) || row.isEvent())
            .max(Comparator.comparingDouble(row -> match.sentences.cosine(row.sentence())));
    if (nearest.isPresent()) {
      return onStatement(nearest.get(), nearest.get().sentence().gist().with(wanted)::in, answers);
    }
    if (!hasEvents) {
      return List.of();
    }
    String opening = Vectors.partToEmbed(Role.ASSISTANT, episodes.episode(doc).text());
    var whole = new SentenceFeatures(opening, Words.of(opening), List.of(), table.calibration);
    Vectors vectors = episodes.vectors(doc);
    float[] asked = episodes.sketches.comparable(match.query.meaning);
    if (vectors != null && asked != null) {
      whole.attach(vectors, vectors.nearestPassage(asked), table.calibration);
    }
    return on(claimOf(doc, whole, whole.gist()::in), answers).stream()
        .filter(word -> requireNonNull(word.candidate().row()).isEvent())
        .toList();
  }

  private Earlier claimOf(int doc, SentenceFeatures sentence, ToDoubleFunction<Area> inArea) {
    Predicate<Row> mayFollow =
        later ->
            (match.saidSecond(doc) == episodes.second(doc)
                    ? episodes.isLater(later.doc(), doc)
                    : later.doc() > doc)
                && (later.isEvent() || episodes.haveOneAuthor(later.doc(), doc));
    return new Earlier(
        sentence, match.saidSecond(doc), episodes.threads.of(doc), inArea, mayFollow);
  }

  /**
   * Returns the later words on a fact. They tell of a change or, if its key has one value, at least
   * lack that value. Nothing that is said bears on a locked fact.
   */
  private List<Weighed> onFact(Fact fact, boolean answers) {
    if (match.query.ranking.keyRules().isLocked(fact)) {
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
    ToDoubleFunction<Area> inArea = area -> share * sentence.gist().in(area);
    return on(
        new Earlier(sentence, fact.time().getEpochSecond(), NONE, inArea, mayFollow), answers);
  }

  /**
   * Returns the sentence that bears most on a claim, the last one of its area, which may undo it
   * again, and the best of another area, since a claim may be of two.
   */
  private List<Weighed> on(Earlier claim, boolean answers) {
    List<Weighed> links = linksFrom(claim, answers);
    List<Weighed> ranked =
        links.stream()
            .filter(link -> link.candidate().says().wording() != claim.sentence().wording())
            .sorted(Weighed.BEST_FIRST)
            .toList();
    if (ranked.isEmpty()) {
      return List.of();
    }
    Area area = ranked.get(0).candidate().says().gist().mainArea();
    Predicate<Weighed> ofSameArea = link -> link.candidate().says().gist().mainArea() == area;
    return Stream.of(
            ranked.stream().findFirst(),
            links.stream()
                .filter(ofSameArea)
                .max(Comparator.comparingLong(link -> episodes.second(link.doc()))),
            ranked.stream().filter(ofSameArea.negate()).findFirst())
        .flatMap(Optional::stream)
        .distinct()
        .toList();
  }

  /** Estimates the strength of every candidate, and measures that of the best few and the last. */
  private List<Weighed> linksFrom(Earlier claim, boolean answers) {
    SentenceFeatures sentence = claim.sentence();
    float[] ofArea = StatementTable.byArea(claim.inArea());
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
      float estimate = likeness + added(claim, i, ofArea, false, answers);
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
        float strength =
            likeness + added(claim, i, ofArea, sentence.sharesNameWith(later), answers);
        if (strength >= BEARS) {
          links.add(
              Weighed.by("later word", strength, BlockCandidate.of(table.row(candidates[i]))));
        }
      }
    }
    return links;
  }

  /** Returns what a candidate's telling of a change adds to its likeness with a claim. */
  private float added(Earlier claim, int i, float[] ofArea, boolean sharesName, boolean answers) {
    float inOneArea = 0;
    float clearest = 0;
    for (int area = 0; area < areas[i].length; area++) {
      inOneArea = Math.max(inOneArea, ofArea[area] * areas[i][area]);
      clearest = Math.max(clearest, areas[i][area]);
    }
    float shared = SAME_AREA * (float) Math.sqrt(inOneArea) + (sharesName ? SHARED_NAME : 0);
    return changes[i] * (CHANGE + shared + (answers ? UNCLEAR_CHANGE * (1 - clearest) : 0))
        - (threads[i] == claim.thread() ? ELABORATION * (1 - changes[i]) : 0);
  }

  private boolean mayFollow(Earlier claim, int number) {
    Row row = table.row(number);
    return match.mayFollow(row.doc())
        && claim.mayFollow().test(row)
        && (row.isEvent() || episodes.isTold(number));
  }

  /** Gives no answers for the slight look of a change that most sentences have. */
  private static float sureness(float change) {
    float share = (change - SLIGHT_CHANGE) / (SURE_CHANGE - SLIGHT_CHANGE);
    return Math.max(0, Math.min(1, share));
  }

  private long secondOf(int number) {
    return episodes.second(table.docs[number]);
  }

  private int[] candidates(List<Weighed> sentences) {
    BitSet numbers = new BitSet();
    StatementTable.newestFirst(table.changes).limit(MOST_CHANGES).forEach(numbers::set);
    sentences.stream()
        .flatMap(one -> Stream.ofNullable(one.candidate().row()))
        .forEach(row -> numbers.set(row.number()));
    for (int doc : match.shortlist) {
      table.of(doc).forEach(row -> numbers.set(row.number()));
    }

    return numbers.stream()
        .filter(n -> !Float.isNaN(table.change[n]) && match.isSaidYet(table.docs[n]))
        .boxed()
        .sorted(Comparator.comparingLong(n -> -secondOf(n)))
        .mapToInt(Integer::intValue)
        .toArray();
  }
}
