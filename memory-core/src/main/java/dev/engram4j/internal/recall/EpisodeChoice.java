package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.Hit.Part;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Chooses the episodes that one owner adds to a block, and the line that shows each. */
final class EpisodeChoice {
  /** For a task, only an episode this near the best in log relevance brings its turns. */
  private static final double NEAR_BEST = 2;

  private final Match match;
  private final ParsedQuery query;
  private final Discretion discretion;
  private final Quotes quotes;
  private final Occasions occasions;
  private final Picks picks;

  EpisodeChoice(
      Match match, Discretion discretion, Quotes quotes, Occasions occasions, Picks picks) {
    this.match = match;
    this.query = match.query;
    this.discretion = discretion;
    this.quotes = quotes;
    this.occasions = occasions;
    this.picks = picks;
  }

  /** Returns the episodes, best first. The statements must have their places by now. */
  List<RankedCandidate> search() {
    Floor floor = match.floor;
    if (query.profile.limit() == 0
        || Arrays.stream(match.shortlist).noneMatch(floor::isClearedBy)) {
      return List.of();
    }
    List<Weighed> all =
        Arrays.stream(match.shortlist)
            .filter(doc -> floor.admits(doc) && (floor.isWorthLine(doc) || hasPlacedStatement(doc)))
            .mapToObj(doc -> Weights.weigh(match, BlockCandidate.ofEpisode(doc)))
            .sorted(Weighed.BEST_FIRST)
            .toList();
    // A query that names a date asks about that time, and not for the latest word.
    int followed = query.days.isEmpty() ? Reranking.contenders(query) : 0;
    int update =
        followed > 0 && !all.isEmpty() ? picks.later.latestOn(all.get(0).candidate()) : NONE;
    List<RankedCandidate> found = new ArrayList<>();
    for (Weighed one : all) {
      int doc = one.doc();
      double gap = all.get(0).log() - one.log();
      boolean isWorthLine = floor.isWorthLine(doc);
      Optional<BlockEntry> line =
          floor.keeps(doc, gap) ? lineOf(doc, isWorthLine) : Optional.empty();
      if (line.isPresent() && (isWorthLine || picks.isPlaced(line.get().wording(), doc))) {
        boolean isSurrounded =
            line.get().quote() == null
                && (floor.looksBack
                    || (query.isRequest() ? floor.isRepeated(doc) : gap <= NEAR_BEST));
        // Only those that have a chance of being shown are worth a search for the later word.
        List<RankedCandidate> words =
            picks.behind(
                one,
                Part.THIS_MESSAGE,
                found.size() < followed && isWorthLine
                    ? picks.later.on(one.candidate())
                    : picks.later.linkedTo(one.candidate()));
        String reason = Reasons.ofMatch(match, one.candidate());
        found.add(
            picks.ranked(
                one,
                line.get().memory(),
                Part.THIS_MESSAGE,
                reason,
                line.get(),
                isSurrounded ? quotes.around(doc) : List.of(),
                words,
                doc == update));
      }
    }
    return found;
  }

  private boolean hasPlacedStatement(int doc) {
    return match.table.statements.of(doc).stream()
        .anyMatch(row -> picks.isPlaced(row.sentence().wording(), doc));
  }

  /** For a request, or if it has a private part, an episode is shown by its nearest statement. */
  private Optional<BlockEntry> lineOf(int doc, boolean isWorthLine) {
    List<Row> rows = match.table.statements.of(doc);
    if (rows.stream().map(BlockCandidate::of).anyMatch(occasions::isForAnotherDay)
        || (!match.floor.looksBack && discretion.isStaleAlone(BlockCandidate.ofEpisode(doc)))) {
      return Optional.empty();
    }
    boolean isAllowed = discretion.allows(BlockCandidate.ofEpisode(doc));
    boolean isWanted = !query.isRequest() || match.floor.isRepeated(doc);
    if (isAllowed && isWanted && isWorthLine) {
      return Optional.of(quotes.ofEpisode(doc));
    }
    return rows.stream()
        .filter(row -> discretion.allows(BlockCandidate.of(row)))
        .max(Comparator.comparingDouble(row -> Weights.weigh(match, BlockCandidate.of(row)).log()))
        .map(row -> quotes.of(row, false, null))
        .or(() -> isAllowed ? Optional.of(quotes.ofEpisode(doc)) : Optional.empty());
  }
}
