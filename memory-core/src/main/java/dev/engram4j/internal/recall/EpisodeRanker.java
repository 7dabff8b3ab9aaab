package dev.engram4j.internal.recall;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds one owner's relevant episodes, and gives each its relevance and boosts. */
final class EpisodeRanker {
  private static final List<Signal> SIGNALS = List.of(Signal.values());

  /** The cosine from which two episodes are taken to be about the same thing. */
  private static final double SAME_THING = 0.45;

  /** An episode that is this much question states nothing new. */
  private static final double ONLY_ASKS = 0.99;

  private final Match match;
  private final Boosts boosts;

  EpisodeRanker(Match match) {
    this.match = match;
    boosts = new Boosts(match.inquiry.question(), match.corpus);
  }

  List<Found> search() {
    Floor floor = new Floor(match);
    if (match.inquiry.question().profile().limit() == 0
        || Arrays.stream(match.shortlist).noneMatch(floor::isClearedBy)) {
      return List.of();
    }
    List<Weighed> all =
        Arrays.stream(match.shortlist).filter(floor::admits).mapToObj(this::weigh).toList();
    Weighed best = Collections.max(all, Comparator.comparingDouble(Weighed::log));
    int update = latestWordOn(best, all);
    return all.stream()
        .filter(one -> floor.keeps(one.slot(), best.log() - one.log()))
        .map(one -> found(one, one.slot() == update))
        .toList();
  }

  /** Returns an episode with its relevance and boosts, whatever the floor says. */
  Found found(int slot) {
    return found(weigh(slot), false);
  }

  private Found found(Weighed one, boolean isUpdate) {
    int slot = one.slot();
    Line line = line(slot);
    int stepsAgo = match.table.slots() - 1 - slot;
    return new Found(
        Math.exp(one.log()),
        one::explain,
        boosts.of(match.table.episode(slot), stepsAgo, line.outdated(), isUpdate),
        line,
        around(slot));
  }

  private Weighed weigh(int slot) {
    double[] parts = new double[SIGNALS.size()];
    double sum = 0;
    for (int i = 0; i < parts.length; i++) {
      double weight = Weights.of(match.basis(), SIGNALS.get(i));
      parts[i] = weight == 0 ? 0 : weight * SIGNALS.get(i).of(match, slot);
      sum += parts[i];
    }
    return new Weighed(slot, sum, parts);
  }

  /**
   * Returns the speaker's latest return to the subject of the best match, among those that the
   * update boost would bring level with it. A question that names a date does not want the latest.
   */
  private int latestWordOn(Weighed best, List<Weighed> all) {
    double least = best.log() - Math.log(match.inquiry.question().profile().updateBoost());
    int latest = best.slot();
    for (Weighed one : match.inquiry.days().isEmpty() ? all : List.<Weighed>of()) {
      if (one.log() >= least
          && match.table.second(one.slot()) > match.table.second(latest)
          && returnsTo(best.slot(), one.slot())) {
        latest = one.slot();
      }
    }
    return latest == best.slot() ? Threads.NONE : latest;
  }

  private boolean returnsTo(int earlier, int later) {
    EpisodeTable table = match.table;
    if (!table.haveOneAuthor(earlier, later)
        || table.form(later).asking() > ONLY_ASKS
        || table.threads().of(earlier) == table.threads().of(later)) {
      return false;
    }
    Vectors one = table.vectors(earlier);
    Vectors other = table.vectors(later);
    int terms = match.keywords.held(earlier);
    return (terms != 0 && (terms & ~match.keywords.held(later)) == 0)
        || (one != null && other != null && one.openingCosine(other) >= SAME_THING);
  }

  private List<Line> around(int slot) {
    int turns = match.inquiry.question().profile().surroundingTurns();
    List<Line> lines = new ArrayList<>();
    for (int neighbour : match.table.threads().around(slot, turns, turns)) {
      if (neighbour != slot && match.mayShow(neighbour)) {
        lines.add(line(neighbour));
      }
    }
    return lines;
  }

  private Line line(int slot) {
    int before = match.before(slot);
    return new Line(
        match.table.episode(slot),
        match.table.vectors(slot),
        match.form(slot).wording(),
        before == Threads.NONE ? null : match.table.episode(before),
        match.endings(slot));
  }

  /** The logarithm of an episode's relevance, and each signal's part of it. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Weighed(int slot, double log, double[] parts) {
    Map<String, Double> explain() {
      Map<String, Double> signals = new LinkedHashMap<>();
      for (int i = 0; i < parts.length; i++) {
        if (parts[i] != 0) {
          signals.put(SIGNALS.get(i).label(), parts[i]);
        }
      }
      return Collections.unmodifiableMap(signals);
    }
  }
}
