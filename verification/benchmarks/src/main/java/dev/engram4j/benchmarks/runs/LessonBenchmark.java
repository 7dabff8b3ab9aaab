package dev.engram4j.benchmarks.runs;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.benchmarks.CachingEmbedder;
import dev.engram4j.benchmarks.runs.RecordedRun.CuredError;
import dev.engram4j.langchain4j.LongTermMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * Asks whether a run starts with the error that an earlier trial of its task met, and with its
 * cure.
 *
 * <p>Trials are played in order through a real service. Before each, the opening message of every
 * run of that trial is recalled. A run counts if the block holds the exact text of an error that an
 * earlier trial of its task went on to cure, followed by a successful call of the same tool.
 */
public final class LessonBenchmark {
  private static final double TARGET = 0.85;
  private static final int MISSED = 3;

  private record Start(boolean hasLesson, int lessonTokens, int blockTokens) {}

  private LessonBenchmark() {}

  /** Takes the data folder from the variable ENGRAM4J_DATA. With "show", prints each block. */
  public static void main(String[] args) throws IOException {
    String data = System.getenv("ENGRAM4J_DATA");
    if (data == null) {
      System.err.println("Skipped: set ENGRAM4J_DATA to the folder of the public data.");
      return;
    }
    List<RecordedRun> runs =
        new ObjectMapper()
            .readTree(Path.of(data, "agent", "gpt-4o-airline.json").toFile())
            .valueStream()
            .map(RecordedRun::of)
            .toList();
    boolean shows = List.of(args).contains("show");
    Function<RecordedRun, MemoryScope> shared = run -> MemoryScope.shared("airline");
    Function<RecordedRun, MemoryScope> apart = run -> MemoryScope.user("customer " + run.task());
    System.out.println("| Memory | Runs with the lesson | Tokens of lessons | Of the block |");
    System.out.println("|---|---|---|---|");
    boolean met;
    try (CachingEmbedder minilm = new CachingEmbedder()) {
      met =
          print("One for all tasks", play(runs, Engram.builder().embedder(minilm), shared, shows));
      met &=
          print("One for each task", play(runs, Engram.builder().embedder(minilm), apart, false));
    }
    print(
        "One for all tasks, no embedder",
        play(runs, Engram.builder().keywordOnly(), shared, false));
    System.exit(met ? 0 : MISSED);
  }

  private static List<Start> play(
      List<RecordedRun> runs,
      EngramBuilder settings,
      Function<RecordedRun, MemoryScope> owners,
      boolean shows) {
    List<Start> starts = new ArrayList<>();
    int lastTrial = runs.stream().mapToInt(RecordedRun::trial).max().orElseThrow();
    settings.inMemory().profile(RecallProfile.agent()).failTurns(true);
    try (Engram memory = settings.turnDeadline(Duration.ofMinutes(5)).build()) {
      Function<RecordedRun, MemoryScope> scopes =
          run -> owners.apply(run).conversation(run.task() + "/" + run.trial());
      for (int trial = 1; trial <= lastTrial; trial++) {
        ofTrial(runs, trial - 1)
            .forEach(run -> run.replay(LongTermMemory.of(memory), scopes.apply(run)));
        memory.flush();
        for (RecordedRun run : ofTrial(runs, trial)) {
          List<CuredError> known =
              runs.stream()
                  .filter(earlier -> earlier.task() == run.task() && earlier.trial() < run.trial())
                  .flatMap(earlier -> earlier.curedErrors().stream())
                  .toList();
          if (!known.isEmpty()) {
            Recollection found = memory.recall(scopes.apply(run), Query.of(run.opening()));
            Start start = start(found, known);
            starts.add(start);
            if (shows) {
              System.err.println(
                  start + " " + known + "\n" + found.asPrompt() + "\n" + run.opening());
            }
          }
        }
      }
    }
    return starts;
  }

  private static Start start(Recollection found, List<CuredError> known) {
    // A lesson is a line of the block and the indented lines under it.
    boolean hasLesson =
        List.of(found.asPrompt().split("\n(?! )", -1)).stream()
            .anyMatch(entry -> known.stream().anyMatch(error -> tells(entry, error)));
    int lessonChars =
        found.hits().stream()
            .filter(hit -> hit.signals().containsKey("lesson"))
            .map(Hit::passage)
            .mapToInt(String::length)
            .sum();
    return new Start(hasLesson, lessonChars / 4, found.tokens());
  }

  private static boolean tells(String entry, CuredError cured) {
    List<String> lines = entry.lines().toList();
    return lines.get(0).endsWith(" failed: " + cured.error())
        && lines.stream()
            .anyMatch(
                line ->
                    line.startsWith("  then " + cured.tool() + " ") && line.contains(" returned"));
  }

  private static List<RecordedRun> ofTrial(List<RecordedRun> runs, int trial) {
    return runs.stream().filter(run -> run.trial() == trial).toList();
  }

  /** Prints a row with mean sizes, and returns whether it meets the target. */
  private static boolean print(String name, List<Start> starts) {
    long found = starts.stream().filter(Start::hasLesson).count();
    System.out.printf(
        Locale.ROOT,
        "| %s | %d of %d (%.0f%%) | %.0f | %.0f |%n",
        name,
        found,
        starts.size(),
        100.0 * found / starts.size(),
        starts.stream().mapToInt(Start::lessonTokens).average().orElse(0),
        starts.stream().mapToInt(Start::blockTokens).average().orElse(0));
    return found >= TARGET * starts.size();
  }
}
