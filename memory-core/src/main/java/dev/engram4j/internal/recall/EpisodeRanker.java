package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.text.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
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
    if (match.inquiry.question().profile().limit() == 0
        || Arrays.stream(match.shortlist).noneMatch(floor::isClearedBy)) {
      return List.of();
    }
    List<WeighedEpisode> all =
        Arrays.stream(match.shortlist)
            .filter(floor::admits)
            .mapToObj(this::weigh)
            .sorted(Comparator.comparingDouble(WeighedEpisode::log).reversed())
            .toList();
    WeighedEpisode best = all.get(0);
    int update = latestWordOn(best, all);
    // Only those that have a chance of being shown are worth a search for the later word.
    int followed = match.inquiry.days().isEmpty() ? match.inquiry.question().profile().limit() : 0;
    List<RankedCandidate> found = new ArrayList<>();
    for (WeighedEpisode one : all) {
      if (floor.keeps(one.doc(), best.log() - one.log())) {
        found.add(found(one, one.doc() == update, found.size() < followed));
      }
    }
    return found;
  }

  private RankedCandidate found(WeighedEpisode one, boolean isUpdate, boolean isFollowed) {
    int doc = one.doc();
    BlockEntry line = line(doc);
    Weights.Basis basis = match.basis();
    int stepsAgo = match.table.docs() - 1 - doc;
    return new RankedCandidate(
        Math.exp(one.log()),
        () -> Signal.WEIGHTS.explain(basis, one.values()),
        match.boosts.of(match.table.episode(doc), stepsAgo, line.outdated(), isUpdate),
        line,
        new Range(0, line.memory().text().length()),
        false,
        around(doc),
        isFollowed ? later.onEpisode(doc) : List.of());
  }

  private WeighedEpisode weigh(int doc) {
    double[] weights = Signal.WEIGHTS.of(match.basis());
    double[] values = new double[weights.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = weights[i] == 0 ? 0 : Signal.ALL.get(i).of(match, doc);
    }
    return new WeighedEpisode(doc, Weights.sum(weights, values), values);
  }

  /**
   * Returns the episode that gets the update boost: the latest by the same speaker on the subject
   * of the best match, if the boost would lift it level with that match. There is none for a
   * question that names a date, which asks about that time.
   */
  private int latestWordOn(WeighedEpisode best, List<WeighedEpisode> all) {
    double least = best.log() - Math.log(match.inquiry.question().profile().updateBoost());
    int latest = best.doc();
    for (WeighedEpisode one : match.inquiry.days().isEmpty() ? all : List.<WeighedEpisode>of()) {
      if (one.log() >= least
          && match.saidSecond(one.doc()) > match.saidSecond(latest)
          && returnsTo(best.doc(), one.doc())) {
        latest = one.doc();
      }
    }
    return latest == best.doc() ? ConversationLinks.NONE : latest;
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
        || (one != null
            && other != null
            && match.inquiry.intent().scale().standardise(one.cosine(0, other, 0)) >= SAME_THING);
  }

  private List<BlockEntry> around(int doc) {
    int turns = match.inquiry.question().profile().surroundingTurns();
    List<BlockEntry> lines = new ArrayList<>();
    for (int neighbour : match.table.threads().around(doc, turns, turns)) {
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
        before == ConversationLinks.NONE ? null : match.table.episode(before),
        match.endings(doc));
  }

  /** The logarithm of an episode's relevance, and each signal's value. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record WeighedEpisode(int doc, double log, double[] values) {}
}
