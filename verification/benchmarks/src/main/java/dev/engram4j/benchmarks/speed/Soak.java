package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Many threads chat as many owners, with the default settings and a small heap. Every message
 * carries its owner's tag, by which a prompt that holds another owner's memory is found out.
 */
final class Soak {
  private static final int THREADS = 32;
  private static final int READINGS = 12;
  private static final Pattern TAG = Pattern.compile("ownertag(\\d+)x");

  /** How far a level reading may wander, as caches and allocators come and go. */
  private static final double FLAT = 1.1;

  private final ChatText text;
  private final AtomicIntegerArray turnsByOwner;
  private final AtomicInteger turns = new AtomicInteger();
  private final AtomicInteger leaks = new AtomicInteger();
  private final Tallies tallies = new Tallies();
  private final List<Long> heap = new ArrayList<>();
  private final List<Long> outsideHeap = new ArrayList<>();
  private volatile boolean over;

  private Soak(ChatText text, int owners) {
    this.text = text;
    this.turnsByOwner = new AtomicIntegerArray(owners);
  }

  static void run(int owners, Fixtures fixtures, Report report)
      throws IOException, InterruptedException, SQLException {
    Duration length = fixtures.options().soak();
    report.heading(
        "%d threads over %,d owners for %d seconds, on SQLite",
        THREADS, owners, length.toSeconds());
    WarmUp.ofClasses(fixtures);
    Soak soak = new Soak(fixtures.text(), owners);
    String store = fixtures.emptyStore();
    try (Engram memory = Engram.builder().store(store).listener(soak.tallies).build()) {
      soak.chatFor(length, ScriptedChat.with(memory));
      report.figure("turns a second", soak.turns.doubleValue() / length.toSeconds());
      CatchingUp.report(store, 2L * soak.turns.get(), report);
    }
    soak.tallies.addTo(report);
    report.atMost("prompts with another owner's memory", soak.leaks.get(), 0);
    report.atMost("owners with a turn lost or doubled", soak.miscounted(store), 0);
    report.atMost("live heap, last third to the one before", growth(soak.heap), FLAT);
    report.atMost("native memory, last third to the one before", growth(soak.outsideHeap), FLAT);
  }

  private void chatFor(Duration length, ScriptedChat chat)
      throws IOException, InterruptedException {
    List<Thread> threads =
        IntStream.range(0, THREADS)
            .mapToObj(seed -> new Thread(() -> chatUntilOver(chat, new Random(seed))))
            .toList();
    threads.forEach(Thread::start);
    try {
      for (int i = 0; i < READINGS; i++) {
        Thread.sleep(length.toMillis() / READINGS);
        heap.add(Footprint.liveHeap());
        outsideHeap.add(Footprint.outsideHeap());
        System.err.printf(
            "%,d turns, %d MB of live heap, %d MB outside it%n",
            turns.get(), heap.get(i) >> 20, outsideHeap.get(i) >> 20);
      }
    } finally {
      over = true;
      for (Thread thread : threads) {
        thread.join();
      }
    }
  }

  private void chatUntilOver(ScriptedChat chat, Random random) {
    while (!over) {
      int owner = random.nextInt(turnsByOwner.length());
      int turn = turns.getAndIncrement();
      String tag = "ownertag" + owner + "x " + turn + ": ";
      Exchange plain = text.exchange(turn);
      try {
        // Owners share conversation ids, which must not bring them together.
        MemoryScope scope = owner(owner).conversation("chat-" + random.nextInt(2));
        Exchange tagged = new Exchange(tag + plain.question(), tag + plain.answer());
        String prompt = chat.turn(scope, tagged).prompt().toString();
        turnsByOwner.incrementAndGet(owner);
        if (TAG.matcher(prompt).results().anyMatch(m -> Integer.parseInt(m.group(1)) != owner)) {
          leaks.incrementAndGet();
        }
      } catch (RuntimeException e) {
        tallies.failed(e);
      }
    }
  }

  /** Asks a new instance, which knows only what is on disk. */
  private int miscounted(String store) {
    try (Engram memory = Engram.builder().store(store).build()) {
      return IntStream.range(0, turnsByOwner.length())
          .map(i -> memory.episodes(owner(i)).count() == 2 * turnsByOwner.get(i) ? 0 : 1)
          .sum();
    }
  }

  /** The first third is left out: there the cache is still filling. */
  private static double growth(List<Long> readings) {
    int third = readings.size() / 3;
    return mean(readings.subList(2 * third, 3 * third)) / mean(readings.subList(third, 2 * third));
  }

  private static double mean(List<Long> readings) {
    return readings.stream().mapToLong(Long::longValue).average().orElseThrow();
  }

  private static MemoryScope owner(int index) {
    return MemoryScope.user("owner-" + index);
  }
}
