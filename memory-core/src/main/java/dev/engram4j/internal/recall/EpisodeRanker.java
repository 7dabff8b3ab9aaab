package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.recall.Weights.Weighed;
import dev.engram4j.internal.text.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Finds one owner's relevant episodes, and gives each its relevance and boosts. */
final class EpisodeRanker {
  /** The cosine from which two episodes are taken to be about the same thing. */
  private static final double SAME_THING = 0.45;

  /** An episode with at least this share of its text in questions cannot be an update. */
  private static final double ONLY_ASKS = 0.99;

  private final Match match;
  private final LaterWords later;

  EpisodeRanker(Match match, LaterWords later) {
    this.match = match;
    this.later = later;
  }

  List<RankedCandidate> search() {
    Floor floor = match.floor;
    if (match.query.profile.limit() == 0
        || Arrays.stream(match.shortlist).noneMatch(floor::isClearedBy)) {
      return List.of();
    }
    List<Weighed> all =
        Arrays.stream(match.shortlist)
            .filter(floor::admits)
            .mapToObj(this::weigh)
            .sorted(Weighed.BEST_FIRST)
            .toList();
    Weighed best = all.get(0);
    // A query that names a date asks about that time, and not for the latest word.
    boolean wantsLatest = match.query.days.isEmpty();
    int update = wantsLatest ? latestWordOn(best, all) : NONE;
    // Only those that have a chance of being shown are worth a search for the later word.
    int followed = wantsLatest ? match.query.profile.limit() : 0;
    List<RankedCandidate> found = new ArrayList<>();
    for (Weighed one : all) {
      if (floor.keeps(one.number(), best.log() - one.log())) {
        found.add(found(one, one.number() == update, found.size() < followed));
      }
    }
    return found;
  }

  private RankedCandidate found(Weighed one, boolean isUpdate, boolean isFollowed) {
    int doc = one.number();
    BlockEntry line = line(doc);
    return new RankedCandidate(
        Math.exp(one.log()),
        one.signals(),
        match.boosts.ofEpisode(doc, line.outdated(), isUpdate),
        line,
        new Range(0, line.memory().text().length()),
        false,
        around(doc),
        isFollowed ? later.onEpisode(doc) : List.of());
  }

  private Weighed weigh(int doc) {
    double[] weights = Signal.WEIGHTS.of(match.basis);
    double[] values = new double[weights.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = weights[i] == 0 ? 0 : Signal.ALL.get(i).of(match, doc);
    }
    return Signal.WEIGHTS.weigh(doc, match.basis, values);
  }

  /**
   * Returns the episode that gets the update boost: the latest by the same speaker on the subject
   * of the best match, if the boost would lift it level with that match.
   */
  private int latestWordOn(Weighed best, List<Weighed> all) {
    double least = best.log() - Math.log(match.query.profile.updateBoost());
    int latest = best.number();
    for (Weighed one : all) {
      if (one.log() >= least
          && match.saidSecond(one.number()) > match.saidSecond(latest)
          && returnsTo(best.number(), one.number())) {
        latest = one.number();
      }
    }
    return latest == best.number() ? NONE : latest;
  }

  private boolean returnsTo(int earlier, int later) {
    EpisodeTable table = match.table;
    if (!table.haveOneAuthor(earlier, later)
        || table.form(later).asking() > ONLY_ASKS
        || table.threads.of(earlier) == table.threads.of(later)) {
      return false;
    }
    Vectors one = table.vectors(earlier);
    Vectors other = table.vectors(later);
    int terms = match.keywords.held(earlier);
    return (terms != 0 && (terms & ~match.keywords.held(later)) == 0)
        || (one != null
            && other != null
            && match.query.scale.standardise(one.cosine(0, other, 0)) >= SAME_THING);
  }

  private List<BlockEntry> around(int doc) {
    int turns = match.query.profile.surroundingTurns();
    List<BlockEntry> lines = new ArrayList<>();
    for (int neighbour : match.table.threads.around(doc, turns, turns)) {
      if (neighbour != doc && match.mayShow(neighbour)) {
        lines.add(line(neighbour));
      }
    }
    return lines;
  }

  private BlockEntry line(int doc) {
    int before = match.before(doc);
    return new BlockEntry(
        match.table.episode(doc),
        match.table.vectors(doc),
        match.form(doc).wording(),
        before == NONE ? null : match.table.episode(before),
        match.endings(doc));
  }
}
