package dev.engram4j.internal.recall;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import dev.engram4j.EpisodeKind;
import dev.engram4j.Hit;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Range;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;

/** The episodes and statements of a block, each sentence once and in order of time. */
final class Timeline {
  /** A line of the block, and the part of its text that fits. */
  record Shown(BlockEntry line, String passage, boolean isStatement) {}

  private static final Comparator<Shown> IN_ORDER_OF_TIME =
      Comparator.comparing(
          shown -> shown.line().episode(),
          Comparator.comparing(Episode::time).thenComparingLong(Episode::place));

  private final List<Shown> episodes = new ArrayList<>();
  private final List<RecalledHit> statements = new ArrayList<>();

  Timeline copy() {
    Timeline copy = new Timeline();
    copy.episodes.addAll(episodes);
    copy.statements.addAll(statements);
    return copy;
  }

  boolean isEmpty() {
    return episodes.isEmpty() && statements.isEmpty();
  }

  void addEpisode(BlockEntry line, String passage) {
    episodes.add(new Shown(line, passage, false));
  }

  void addStatement(RecalledHit statement) {
    if (!statement.found().isSentAnyway() && !isQuoted(statement.found())) {
      statements.add(statement);
    }
  }

  /** Returns whether a statement would add nothing. */
  boolean shows(RecalledHit statement) {
    return isQuoted(statement.found()) || isInPassage(statement.found());
  }

  /** Returns the statements, best first. */
  List<Hit> statements() {
    return statements.stream()
        .map(Hit.class::cast)
        .sorted(Comparator.comparingDouble(Hit::score).reversed())
        .toList();
  }

  /** Returns the lines, oldest first. The statements of one episode share a line. */
  List<Shown> lines() {
    List<Shown> lines = new ArrayList<>(episodes);
    lines.removeIf(this::isRepeatedByItsOutcome);
    statements.stream()
        .map(RecalledHit::found)
        .filter(statement -> !isInPassage(statement))
        .collect(
            groupingBy(RankedCandidate::memory, LinkedHashMap::new, toCollection(ArrayList::new)))
        .forEach((episode, group) -> lines.add(joined(group)));
    lines.sort(IN_ORDER_OF_TIME);
    return lines;
  }

  /** An outcome opens with the call that it came of, so the call needs no line of its own. */
  private boolean isRepeatedByItsOutcome(Shown shown) {
    Episode call = shown.line().episode();
    return call.kind().equals(EpisodeKind.TOOL_CALL)
        && episodes.stream()
            .anyMatch(
                other ->
                    call.equals(other.line().follows())
                        && Steps.repeatsItsCall(other.line().episode(), other.passage()));
  }

  private static Shown joined(List<RankedCandidate> ofOneEpisode) {
    ofOneEpisode.sort(Comparator.comparingInt(found -> found.range().start()));
    BlockEntry line = ofOneEpisode.get(0).line();
    String text = line.memory().text();
    StringBuilder out = new StringBuilder();
    int end = ofOneEpisode.get(0).range().start();
    for (RankedCandidate found : ofOneEpisode) {
      Range range = found.range();
      if (range.start() > end) {
        out.append(text.substring(end, range.start()).isBlank() ? " " : " … ");
      }
      out.append(text, Math.max(end, range.start()), Math.max(end, range.end()));
      end = Math.max(end, range.end());
      line = found.line().endings().size() > line.endings().size() ? found.line() : line;
    }
    return new Shown(line, out.toString(), true);
  }

  @SuppressWarnings("ReferenceEquality") // An index holds each episode once.
  private boolean isQuoted(RankedCandidate statement) {
    for (RecalledHit other : statements) {
      if (other.memory() == statement.memory() && other.found().range().covers(statement.range())) {
        return true;
      }
    }
    return false;
  }

  @SuppressWarnings("ReferenceEquality") // An index holds each episode once.
  private boolean isInPassage(RankedCandidate statement) {
    for (Shown shown : episodes) {
      if (shown.line().memory() == statement.memory()) {
        return shown.passage().contains(statement.quotation());
      }
    }
    return false;
  }
}
