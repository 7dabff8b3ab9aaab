package dev.engram4j.internal.recall;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Hit;
import dev.engram4j.MemoryItem;
import dev.engram4j.Recollection;
import dev.engram4j.internal.agent.ToolStep;
import dev.engram4j.internal.recall.NumberedSteps.Numbered;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The part of an agent's block that comes first: the steps that the message names by number, and
 * lessons. Each is one hit, and none of its episodes is shown again.
 */
public final class RunNotes {
  private static final String NUMBERED = "Steps of this run that the message may mean:\n";
  private static final String LESSONS = "Lessons from like tasks:\n";

  /** The share of the budget, and of the limit on episodes, that these notes may take. */
  private static final double SHARE = 0.5;

  private static final int TASK_CHARS = 100;
  private static final int STEP_CHARS = 300;

  private final ParsedQuery query;
  final Lessons lessons;
  private final StringBuilder text = new StringBuilder();
  final List<Hit> hits = new ArrayList<>();
  private final Set<MemoryItem> shown = Collections.newSetFromMap(new IdentityHashMap<>());
  private String heading = "";
  private int tokens;

  RunNotes(ParsedQuery query, List<Numbered> steps, Lessons lessons) {
    this.query = query;
    this.lessons = lessons;
    steps.forEach(this::addStep);
    lessons.forTask().forEach(this::addLesson);
  }

  /**
   * Returns what to append to a tool's error if a recall found a cure for it, and otherwise an
   * empty string.
   */
  public static String cureFor(Recollection found, String tool, String arguments, String error) {
    return Optional.of(found)
        .filter(FilledBlock.class::isInstance)
        .flatMap(block -> ((FilledBlock) block).lessons().forError(tool, arguments, error))
        .map(lesson -> Block.afterResult("A like error occurred before:\n" + lesson.lines("")))
        .orElse("");
  }

  boolean shows(MemoryItem memory) {
    return shown.contains(memory);
  }

  String text() {
    return text.toString();
  }

  private void addStep(Numbered numbered) {
    ToolStep step = numbered.step();
    String line =
        "- Step "
            + step.number()
            + ", call "
            + numbered.ofTool()
            + " of its tool: "
            + Block.escape(step.describe(STEP_CHARS, STEP_CHARS))
            + "\n";
    add(NUMBERED, line, step, List.of(), "position", Reasons.NUMBERED, 1);
  }

  private void addLesson(Lessons.Ranked ranked) {
    Lesson lesson = ranked.lesson();
    String task = Clip.passage(ranked.task(), 0, TASK_CHARS);
    String lines = lesson.lines(", for \"" + task + "\"");
    add(LESSONS, lines, lesson.failure(), lesson.cure(), "lesson", Reasons.LESSON, ranked.worth());
  }

  private void add(
      String under,
      String lines,
      ToolStep step,
      List<ToolStep> later,
      String signal,
      String reason,
      double relevance) {
    Episode outcome = step.outcome();
    RankedCandidate found =
        new RankedCandidate(
            outcome,
            true,
            Hit.Part.THIS_MESSAGE,
            reason,
            relevance,
            () -> Map.of(signal, relevance),
            Map.of(),
            BlockEntry.of(outcome, null),
            false,
            List.of(),
            List.of());
    double score = query.ranking.scorer().score(found);
    String added = under.equals(heading) ? lines : under + lines;
    int size = query.ranking.tokenCounter().applyAsInt(added);
    if (score > 0
        && !shows(outcome)
        && hits.size() < SHARE * query.profile.limit()
        && tokens + size <= SHARE * query.profile.budget()) {
      heading = under;
      text.append(added);
      tokens += size;
      step.episodes().forEach(shown::add);
      later.stream().flatMap(ToolStep::episodes).forEach(shown::add);
      String passage = lines.substring("- ".length()).strip();
      List<EpisodicEntry> cure = later.stream().<EpisodicEntry>map(ToolStep::outcome).toList();
      hits.add(new RecalledHit(found, score, List.of(), passage, cure));
    }
  }
}
