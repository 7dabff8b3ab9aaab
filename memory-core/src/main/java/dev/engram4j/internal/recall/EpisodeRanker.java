package dev.engram4j.internal.recall;

import dev.engram4j.internal.journal.Episode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds one owner's relevant episodes, and gives each its relevance and boosts. */
final class EpisodeRanker {
  private static final List<Signal> SIGNALS = List.of(Signal.values());

  private final Match match;
  private final Weights.Basis basis;
  private final Boosts boosts;

  private EpisodeRanker(Match match) {
    this.match = match;
    basis = match.basis();
    boosts = new Boosts(match.inquiry.question(), match.corpus);
  }

  static List<Found> search(Match match) {
    if (match.inquiry.question().profile().limit() == 0) {
      return List.of();
    }
    int[] shortlist = Shortlist.of(match);
    Floor floor = new Floor(match);
    if (Arrays.stream(shortlist).noneMatch(floor::isClearedBy)) {
      return List.of();
    }
    EpisodeRanker ranker = new EpisodeRanker(match);
    return Arrays.stream(shortlist).filter(floor::admits).mapToObj(ranker::weigh).toList();
  }

  private Found weigh(int slot) {
    double[] parts = new double[SIGNALS.size()];
    double sum = 0;
    for (int i = 0; i < parts.length; i++) {
      double weight = Weights.of(basis, SIGNALS.get(i));
      parts[i] = weight == 0 ? 0 : weight * SIGNALS.get(i).of(match, slot);
      sum += parts[i];
    }
    Episode episode = match.table.episode(slot);
    Line line = line(slot);
    int stepsAgo = match.table.slots() - 1 - slot;
    return new Found(
        Math.exp(sum),
        () -> explain(parts),
        boosts.of(episode, stepsAgo, line.outdated()),
        line,
        around(slot));
  }

  private static Map<String, Double> explain(double[] parts) {
    Map<String, Double> signals = new LinkedHashMap<>();
    for (int i = 0; i < parts.length; i++) {
      if (parts[i] != 0) {
        signals.put(SIGNALS.get(i).label(), parts[i]);
      }
    }
    return Collections.unmodifiableMap(signals);
  }

  private List<Line> around(int slot) {
    int turns = match.inquiry.question().profile().surroundingTurns();
    List<Line> lines = new ArrayList<>();
    for (int s = match.before(slot); lines.size() < turns && isShowable(s); s = match.before(s)) {
      lines.add(line(s));
    }
    Collections.reverse(lines);
    int before = lines.size();
    for (int s = match.after(slot);
        lines.size() - before < turns && isShowable(s);
        s = match.after(s)) {
      lines.add(line(s));
    }
    return lines;
  }

  private boolean isShowable(int slot) {
    return slot != Threads.NONE && match.mayShow(slot);
  }

  private Line line(int slot) {
    int before = match.before(slot);
    return new Line(
        match.table.episode(slot),
        match.table.vectors(slot),
        before == Threads.NONE ? null : match.table.episode(before),
        match.isOutdated(slot));
  }
}
