package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.CosineScale;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.TokenSigns;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.recall.StatementTable.Row;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One request against one owner's statements: all that their signals are computed from. */
final class StatementMatch {
  private static final int SHORTLIST = 60;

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

  private final Match match;
  private final EpisodeTable episodes;
  private final StatementTable table;
  private final CosineScale scale;
  private final Gist wanted;
  private final float @Nullable [] query;
  private final Centring centring;
  private final List<Term> terms;
  private List<Row> leaders = List.of();
  private @Nullable Row measured;
  private float alongQuery;
  private double[] leads = new double[0];

  StatementMatch(Match match) {
    this.match = match;
    episodes = match.table;
    table = episodes.statements();
    scale = match.inquiry.intent().scale();
    wanted = match.inquiry.intent().gist();
    query = table.sketches().comparable(match.inquiry.meaning());
    centring = new Centring(table.sketches().mean(), query);
    terms = match.keywords.terms();
  }

  /** Returns the numbers of the statements that are worth the exact signals. */
  int[] shortlist(int atLeast) {
    float[] scores = new float[table.size()];
    if (query != null) {
      table.sketches().estimate(centring.direction(), scores);
    }
    float[] ofArea = new float[Area.values().length];
    for (int area = 0; area < ofArea.length; area++) {
      ofArea[area] = SCAN_AREA * wanted.in(area);
    }
    StatementColumns columns = table.columns();
    for (int number = 0; number < scores.length; number++) {
      scores[number] =
          SCAN_MEANING * scores[number]
              + SCAN_WORDS * match.keywords.score(columns.docs[number])
              + columns.priors[number]
              + ofArea[columns.areas[number]];
    }
    return TopK.among(scores, Math.max(SHORTLIST, atLeast), match::mayQuote);
  }

  /** Names the best statements so far, each with its relevance as a share of the highest. */
  void setLeaders(List<Row> rows, double[] shares) {
    leaders = rows;
    leads = Arrays.stream(shares).map(Math::sqrt).toArray();
  }

  double distinctCosine(Row row) {
    SentenceFeatures sentence = row.sentence();
    return query == null || !sentence.hasVector()
        ? MeaningMatch.COSINE_OF_ALL_KEYWORDS * sameWords(row)
        : centring.cosine(alongQuery(row), sentence.dot(centring.mean()));
  }

  double plainCosine(Row row) {
    return query == null || !row.sentence().hasVector()
        ? distinctCosine(row)
        : scale.standardise(alongQuery(row));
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
    ConversationLinks threads = episodes.threads();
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
    for (int i = 0; i < leaders.size(); i++) {
      Row leader = leaders.get(i);
      if (episodes.second(leader.doc()) < episodes.second(row.doc())
          && episodes.threads().of(leader.doc()) != episodes.threads().of(row.doc())) {
        float rough = table.columns().roughCosine(row.number(), leader.sentence().signs());
        most = Float.isNaN(rough) ? most : Math.max(most, leads[i] * rough);
      }
    }
    return most;
  }

  @SuppressWarnings("ReferenceEquality") // A row's signals are measured one after the other.
  private float alongQuery(Row row) {
    if (row != measured && query != null) {
      measured = row;
      alongQuery = row.sentence().dot(query);
    }
    return alongQuery;
  }

  private float likeness(Row row, int doc) {
    Vectors other = doc == ConversationLinks.NONE ? null : episodes.vectors(doc);
    return other == null || !row.sentence().hasVector()
        ? NO_NEIGHBOUR
        : scale.standardise(row.sentence().cosine(other));
  }
}
