package dev.engram4j.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.benchmarks.speed.ChatText.Message;
import dev.engram4j.internal.engine.Engine;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.store.Store;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;

/** What an agent waits for after each tool call, until its step is in the store. */
final class DurableSteps {
  private static final int WARM_RUNS = 12;
  private static final int TIMED_RUNS = 20;
  private static final int RESULT_CHARS = 1_600;
  private static final int EARLY_STEP = 5;

  /** The steps on either side of the early and the late one count with it. */
  private static final int NEIGHBOURS = 4;

  private static final int TIMES_AN_APPEND = 4;

  private final int lateStep;
  private final Samples all = new Samples();
  private final Samples early = new Samples();
  private final Samples late = new Samples();

  private DurableSteps(int lateStep) {
    this.lateStep = lateStep;
  }

  static void run(int lateStep, Fixtures fixtures, Report report) {
    report.heading("Runs of %,d steps on SQLite, each with a result of 1,600 characters", lateStep);
    List<String> results = results(fixtures, lateStep + NEIGHBOURS);
    DurableSteps bare = new DurableSteps(lateStep);
    DurableSteps ours = new DurableSteps(lateStep);
    try (Engram memory = Fixtures.strict(fixtures.emptyStore()).build()) {
      Store store = ((Engine) memory).owners().store();
      for (int run = -WARM_RUNS; run < TIMED_RUNS; run++) {
        String name = "run" + run;
        // Texts differ in what redacting them costs, so each run starts at another one.
        Collections.rotate(results, 2 * NEIGHBOURS + 1);
        // An erasure empties SQLite's log, and commits cost more until the file has grown back.
        bare.time(
            false, at -> store.append("log" + name, at + 1L, results.get(at).getBytes(UTF_8)));
        bare.time(run >= 0, at -> store.append(name, at + 1L, results.get(at).getBytes(UTF_8)));
        ChatTurn turn = begin(memory, MemoryScope.user(name).conversation("run"));
        ours.time(
            run >= 0,
            at -> {
              turn.toolRan(null, "read", "{\"page\":" + at + "}", results.get(at), false);

              turn.saveSteps();
            });
        // Ends this run's indexing, which would otherwise slow the bare appends.
        memory.eraseOwner(MemoryScope.user(name));
        memory.flush();
      }
    }
    report.time("the store's bare append", bare.all);
    report.time("a durable step", ours.all);
    report.time("around step " + EARLY_STEP, ours.early);
    report.time("around step " + lateStep, ours.late);
    report.atMost("times a bare append", ours.all.p50() / bare.all.p50(), TIMES_AN_APPEND);
    report.atMost("a late step, in early steps", ours.late.p50() / ours.early.p50(), 1);
  }

  private static ChatTurn begin(Engram memory, MemoryScope run) {
    Query task = Query.of("Read every page of the archive.").profile(RecallProfile.agent());
    ChatTurn turn = memory.chat().openTurn(run, "turn", "benchmark", task, WindowLimit.defaults());
    turn.userSaid(task.text(), null);
    turn.begin(Set.of());
    turn.saveSteps();
    return turn;
  }

  private void time(boolean counts, IntConsumer step) {
    for (int number = 1; number <= lateStep + NEIGHBOURS; number++) {
      int at = number - 1;
      long nanos = Samples.time(() -> step.accept(at));
      if (counts) {
        all.add(nanos);
        if (Math.abs(number - EARLY_STEP) <= NEIGHBOURS) {
          early.add(nanos);
        } else if (number >= lateStep - NEIGHBOURS) {
          late.add(nanos);
        }
      }
    }
  }

  private static List<String> results(Fixtures fixtures, int count) {
    List<String> results = new ArrayList<>();
    StringBuilder next = new StringBuilder();
    for (int at = 0; results.size() < count; at++) {
      Message message = fixtures.text().messages(at, 1).get(0);
      if (next.append(message.text()).append('\n').length() >= RESULT_CHARS) {
        results.add(Clip.head(next.toString(), RESULT_CHARS));
        next.setLength(0);
      }
    }
    return results;
  }
}
