package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.TokenSigns;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.recall.StatementTable.Row;
import dev.engram4j.internal.recall.Weights.Weighed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the statements of one owner that a request or an overview needs. No floor applies. */
final class StatementRanker {
  private static final int SHORTLIST = 60;
  private static final int LEADERS = 5;

  // The rough score of a scan, beside a statement's prior. Its weights need only be good enough to
  // keep the best on the list.
  private static final float SCAN_MEANING = 10;
  private static final float SCAN_WORDS = 4;
  private static final float SCAN_AREA = 2;

  private static final int MOST_TERMS = 6;

  /** The likeness of a word to a sentence that has no token vectors yet. */
  private static final float UNKNOWN_LIKENESS = 0.15f;

  /** The cosine that is assumed between a message and a neighbour that it does not have. */
  private static final float NO_NEIGHBOUR = 0.15f;

  private static final int MOST_CHARS_A_TOKEN = 4;
  private static final int LINE_CHARS = 20;
  private static final int OVERVIEW_SHORTLIST = 300;

  /** In an overview, what each better statement of the same area takes from the log relevance. */
  private static final double CROWDING = 1;

  private static final float CLEAR_AREA = 3;

  @SuppressWarnings("EnumOrdinal") // The table stores an area as its ordinal.
  private static final int TROUBLE = Area.TROUBLE.ordinal();

  private final Match match;
  private final EpisodeTable episodes;
  private final StatementTable table;
  private final Gist wanted;
  private final float @Nullable [] asked;
  private final Centring centring;
  private final List<Term> terms;

  /** The best statements by the other signals, for {@link #followsLeader}. */
  private List<Weighed> leaders = List.of();

  StatementRanker(Match match) {
    this.match = match;
    episodes = match.table;
    table = episodes.statements;
    wanted = match.query.intent.gist();
    asked = table.sketches.comparable(match.query.meaning);
    centring = new Centring(table.sketches.mean(), asked);
    terms = match.keywords.terms;
  }

  /** Returns the best statements, best first. */
  List<Weighed> search() {
    int limit = Math.min(match.query.profile.statements(), table.size());
    if (limit == 0 || match.query.statementShare() == 0) {
      return List.of();
    }
    List<Weighed> ranked =
        withoutRepeats(match.query.isOverview() ? overview(limit) : forRequest(limit));
    ranked.sort(Weighed.BEST_FIRST.thenComparingInt(Weighed::number));
    // Those that no budget could hold are not worth a search for the later word.
    long room = (long) MOST_CHARS_A_TOKEN * match.query.profile.budget();
    int count = 0;
    while (count < Math.min(limit, ranked.size()) && room > 0) {
      room -= LINE_CHARS + table.row(ranked.get(count++).number()).range().length();
    }
    return ranked.subList(0, count);
  }

  private List<Weighed> forRequest(int limit) {
    int[] numbers = shortlist(limit + limit / 2);
    return weigh(numbers, measure(numbers));
  }

  /** Returns the most lasting statements, spread over the areas of life. */
  private List<Weighed> overview(int limit) {
    float[] priors = new float[table.size()];
    for (int number = 0; number < priors.length; number++) {
      // What clearly belongs to an area of life says more about a person than a fault report does.
      float clarity =
          table.areas[number] == TROUBLE ? 0 : table.inArea[number] * table.inArea[number];
      priors[number] = table.priors[number] + CLEAR_AREA * clarity;
    }
    int[] taken = new int[Area.values().length];
    List<Weighed> weighed = new ArrayList<>();
    for (int number : TopK.among(priors, Math.max(OVERVIEW_SHORTLIST, limit), match::mayQuote)) {
      double lasting = priors[number];
      double crowding = -CROWDING * taken[table.areas[number]]++;
      weighed.add(
          new Weighed(
              number,
              lasting + crowding,
              () -> Map.of("lasting", lasting, "crowded area", crowding)));
    }
    return weighed;
  }

  /** Keeps the latest of statements with the same words, since it may undo one in between. */
  private List<Weighed> withoutRepeats(List<Weighed> all) {
    Map<List<Long>, Weighed> latest = new HashMap<>();
    for (Weighed one : all) {
      Row row = table.row(one.number());
      latest.merge(
          List.of(row.sentence().wording(), (long) episodes.speaker(row.doc())),
          one,
          (a, b) -> episodes.isLater(row.doc(), table.docs[a.number()]) ? b : a);
    }
    return new ArrayList<>(latest.values());
  }

  /** Returns the numbers of the statements that are worth the exact signals. */
  int[] shortlist(int atLeast) {
    float[] scores = new float[table.size()];
    if (asked != null) {
      table.sketches.estimate(centring.direction, scores);
    }
    float[] ofArea = new float[Area.values().length];
    for (int area = 0; area < ofArea.length; area++) {
      ofArea[area] = SCAN_AREA * wanted.in(area);
    }
    for (int number = 0; number < scores.length; number++) {
      scores[number] =
          SCAN_MEANING * scores[number]
              + SCAN_WORDS * match.keywords.score(table.docs[number])
              + table.priors[number]
              + ofArea[table.areas[number]];
    }
    return TopK.among(scores, Math.max(SHORTLIST, atLeast), match::mayQuote);
  }

  /** Returns the value of each signal for some statements. */
  double[][] measure(int[] numbers) {
    int last = StatementSignal.ALL.size() - 1;
    double[][] values = new double[numbers.length][last + 1];
    for (int i = 0; i < numbers.length; i++) {
      for (int s = 0; s < last; s++) {
        StatementSignal signal = StatementSignal.ALL.get(s);
        values[i][s] = signal.isUsedWith(match.basis) ? signal.of(this, table.row(numbers[i])) : 0;
      }
    }
    if (StatementSignal.WEIGHTS.of(match.basis)[last] != 0) {
      List<Weighed> weighed = weigh(numbers, values);
      TopK best = new TopK(LEADERS);
      for (int i = 0; i < numbers.length; i++) {
        best.offer(i, (float) weighed.get(i).log());
      }
      leaders = Arrays.stream(best.numbers()).mapToObj(weighed::get).toList();
      for (int i = 0; i < numbers.length; i++) {
        values[i][last] = StatementSignal.FOLLOWS_MATCH.of(this, table.row(numbers[i]));
      }
    }
    return values;
  }

  private List<Weighed> weigh(int[] numbers, double[][] values) {
    return IntStream.range(0, numbers.length)
        .mapToObj(i -> StatementSignal.WEIGHTS.weigh(numbers[i], match.basis, values[i]))
        .toList();
  }

  // What follows measures the signals of StatementSignal.

  double distinctCosine(Row row) {
    SentenceFeatures sentence = row.sentence();
    return asked == null || !sentence.hasVector()
        ? MeaningMatch.COSINE_OF_ALL_KEYWORDS * sameWords(row)
        : centring.cosine(sentence.dot(asked), sentence.dot(centring.mean));
  }

  double plainCosine(Row row) {
    return asked == null || !row.sentence().hasVector()
        ? distinctCosine(row)
        : match.query.scale.standardise(row.sentence().dot(asked));
  }

  /** Returns the weighted mean likeness of the request's rarest words to the nearest here. */
  double similarWords(Row row) {
    Vectors vectors = episodes.vectors(row.doc());
    if (vectors == null || terms.isEmpty()) {
      return UNKNOWN_LIKENESS;
    }
    TokenSigns tokens = vectors.tokens().within(row.range());
    double sum = 0;
    double total = 0;
    for (Term term : terms.subList(0, Math.min(MOST_TERMS, terms.size()))) {
      sum += term.weight() * term.likenessIn(tokens);
      total += term.weight();
    }
    return sum / total;
  }

  double sameWords(Row row) {
    double sum = 0;
    for (int held = match.keywords.held(row.doc()); held != 0; held &= held - 1) {
      Term term = terms.get(Integer.numberOfTrailingZeros(held));
      sum += row.sentence().holds(term.word()) ? term.weight() : 0;
    }
    return sum;
  }

  double sameArea(Row row) {
    return wanted.sameArea(row.sentence().gist());
  }

  /**
   * Returns how unlike the user's messages before and after it a statement is. What belongs to the
   * task at hand passes with the task, whereas an aside was worth bringing up for its own sake.
   */
  double aside(Row row) {
    ConversationLinks threads = episodes.threads;
    int before = threads.previous(threads.previous(row.doc()));
    int after = threads.next(threads.next(row.doc()));
    return 1 - (likeness(row, before) + likeness(row, after)) / 2;
  }

  /** Returns the share of its message that a statement is. */
  double saidAlone(Row row) {
    return (double) row.range().length() / episodes.episode(row.doc()).text().length();
  }

  /** Returns how like a leading statement of an earlier conversation it is. */
  double followsLeader(Row row) {
    double most = 0;
    for (Weighed weighed : leaders) {
      Row leader = table.row(weighed.number());
      if (episodes.second(leader.doc()) < episodes.second(row.doc())
          && episodes.threads.of(leader.doc()) != episodes.threads.of(row.doc())) {
        float rough = table.roughCosine(row.number(), leader.sentence().signs());
        double lead = Math.sqrt(Math.exp(weighed.log() - leaders.get(0).log()));
        most = Float.isNaN(rough) ? most : Math.max(most, lead * rough);
      }
    }
    return most;
  }

  private float likeness(Row row, int doc) {
    Vectors other = doc == NONE ? null : episodes.vectors(doc);
    return other == null || !row.sentence().hasVector()
        ? NO_NEIGHBOUR
        : match.query.scale.standardise(row.sentence().cosine(other));
  }
}
