package dev.engram4j.internal.recall;

import dev.engram4j.internal.support.Clip;
import dev.engram4j.spi.Reranker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Puts hits in a {@link Reranker}'s order. They trade places, and each takes the score of its new
 * place. So the reranker's scale does not matter, and hits that it scores alike keep their order.
 */
final class Reranking {
  private static final int MOST_HITS = 100;
  private static final int MOST_CHARS = 1_000;

  private final ParsedQuery query;
  private final Excerpts excerpts;
  private final Reranker reranker;

  /** Takes a reranker that never fails. */
  Reranking(ParsedQuery query, Excerpts excerpts, Reranker reranker) {
    this.query = query;
    this.excerpts = excerpts;
    this.reranker = reranker;
  }

  /** Returns how many of an owner's best episodes have a chance of being shown. */
  static int contenders(ParsedQuery query) {
    int limit = query.profile.limit();
    return query.ranking.reranker() == null ? limit : Math.max(limit, MOST_HITS);
  }

  /** Takes and returns hits best first. The standing part stays, as do hits too far down. */
  List<RecalledHit> reorder(List<RecalledHit> ranked) {
    // The words of an overview or of "Yes please" do not say what is wanted.
    if (query.text.isBlank() || query.isOverview() || query.continues()) {
      return ranked;
    }
    List<Sent> sent =
        IntStream.range(0, ranked.size())
            .filter(place -> !ranked.get(place).part().isStanding())
            .limit(MOST_HITS)
            .mapToObj(place -> new Sent(place, textOf(ranked.get(place).found().line())))
            .filter(one -> !one.text().isBlank())
            .toList();
    // A sentence can be there as a statement, as its facts and as its episode.
    List<String> texts = sent.stream().map(Sent::text).distinct().toList();
    if (texts.size() < 2) {
      return ranked;
    }
    List<Double> scores = reranker.score(question(), texts);
    Comparator<Sent> byScore = Comparator.comparing(one -> scores.get(texts.indexOf(one.text())));
    List<Sent> bestFirst = sent.stream().sorted(byScore.reversed()).toList();
    List<RecalledHit> reordered = new ArrayList<>(ranked);
    for (int i = 0; i < sent.size(); i++) {
      int place = sent.get(i).place();
      RecalledHit hit = ranked.get(bestFirst.get(i).place());
      reordered.set(place, hit.rerankedTo(ranked.get(place).score()));
    }
    return reordered;
  }

  /** Returns the message or, if that is long, the part of it that reads most like a request. */
  private String question() {
    return Clip.head(query.message.length() <= MOST_CHARS ? query.message : query.text, MOST_CHARS);
  }

  /** Returns only what the block may show, since the rest of an episode can be private. */
  private String textOf(BlockEntry line) {
    String passage = line.quote() == null ? excerpts.best(line, MOST_CHARS) : line.text();
    BlockEntry asked = line.question();
    return Clip.head(asked == null ? passage : asked.text() + " " + passage, MOST_CHARS);
  }

  /** A hit's place in our order, and what the reranker reads of it. */
  private record Sent(int place, String text) {}
}
