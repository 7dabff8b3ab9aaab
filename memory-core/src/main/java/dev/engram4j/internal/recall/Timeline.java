package dev.engram4j.internal.recall;

import dev.engram4j.EpisodeKind;
import dev.engram4j.Hit.Part;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.store.format.Episode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The lines of a block, each sentence once: in the first part that calls for it. */
final class Timeline {
  /** A line of the block, and as much of its text as fits. */
  record Shown(Part part, BlockEntry line, String passage) {}

  /** Facts come first, and then what was said, in order of time. */
  private static final Comparator<Shown> IN_ORDER =
      Comparator.comparing(Shown::part)
          .thenComparing(shown -> shown.line().memory() instanceof Episode)
          .thenComparing(shown -> shown.line().memory().time())
          .thenComparingLong(shown -> shown.line().memory() instanceof Episode e ? e.place() : 0)
          .thenComparingInt(shown -> shown.line().range().start());

  private final List<Shown> lines = new ArrayList<>();

  /** Adds a line unless its words are there already, and returns whether it did. */
  @SuppressWarnings("ReferenceEquality") // An index holds each memory once.
  boolean add(Shown next) {
    for (Shown shown : lines) {
      if (shown.line().memory() == next.line().memory()
          && shown.passage().contains(next.passage())) {
        return false;
      }
    }
    lines.removeIf(
        shown ->
            shown.line().memory() == next.line().memory()
                && shown.part() == next.part()
                && next.passage().contains(shown.passage()));
    return lines.add(next);
  }

  /** Returns the lines in order. The sentences of one episode share a line. */
  List<Shown> lines() {
    List<Shown> sorted = new ArrayList<>(lines);
    sorted.removeIf(this::isRepeatedByItsOutcome);
    sorted.sort(IN_ORDER);
    List<Shown> joined = new ArrayList<>();
    for (Shown next : sorted) {
      Shown last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last != null && areQuotesOfOneEpisode(last, next)) {
        joined.set(joined.size() - 1, join(last, next));
      } else {
        joined.add(next);
      }
    }
    return joined;
  }

  @SuppressWarnings("ReferenceEquality") // An index holds each memory once.
  private static boolean areQuotesOfOneEpisode(Shown one, Shown other) {
    return one.part() == other.part()
        && one.line().memory() == other.line().memory()
        && one.line().quote() != null
        && other.line().quote() != null;
  }

  private static Shown join(Shown first, Shown second) {
    BlockEntry one = first.line();
    BlockEntry other = second.line();
    String text = one.memory().text();
    int end = one.range().end();
    int start = Math.max(end, other.range().start());
    String gap = start == end ? "" : text.substring(end, start).isBlank() ? " " : " … ";
    BlockEntry both =
        new BlockEntry(
            one.memory(),
            one.range().with(other.range()),
            null,
            0,
            null,
            Stream.concat(one.endings().stream(), other.endings().stream()).distinct().toList(),
            one.isDoubted() || other.isDoubted(),
            null,
            one.days() == null ? other.days() : one.days());
    String added = text.substring(start, Math.max(start, other.range().end()));
    return new Shown(first.part(), both, first.passage() + gap + added);
  }

  /** An outcome opens with the call that it came of, so the call needs no line of its own. */
  private boolean isRepeatedByItsOutcome(Shown shown) {
    return shown.line().memory() instanceof Episode call
        && call.kind().equals(EpisodeKind.TOOL_CALL)
        && lines.stream()
            .anyMatch(
                other ->
                    call.equals(other.line().follows())
                        && Steps.repeatsItsCall(other.line().episode(), other.passage()));
  }
}
