package dev.engram4j.durability;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.WordEmbedder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Twenty owners write through two instances while a real primary is killed again and again, each
 * time with commits that its standby has not received.
 */
class FailoverTest {
  private static final int PROMOTIONS = Integer.getInteger("engram4j.promotions", 10);
  private static final int OWNERS = 20;
  private static final Pattern NOTE = Pattern.compile("note\\d+x\\d+z");

  /**
   * A call to record a note.
   *
   * @param exposed whether any part of it fell between a cut of replication and the promotion
   */
  private record Write(String note, boolean acknowledged, boolean exposed) {}

  /** Odd while the primary's writes may not reach the next primary. */
  private final AtomicInteger phase = new AtomicInteger();

  /** Writers share this, and a check takes it alone. */
  private final ReadWriteLock writing = new ReentrantReadWriteLock(true);

  private final Set<String> replicated = new HashSet<>();
  private final List<Writer> writers = new ArrayList<>();
  private volatile boolean stopped;

  @Test
  void promotionsLeaveEveryOwnerWholeAndLoseOnlyWhatTheStandbyNeverHad(@TempDir Path folder)
      throws Exception {
    TestStore.POSTGRES.server();
    try (PostgresPair database = new PostgresPair(folder)) {
      String url = database.start() + "&targetServerType=primary";
      try (Engram first = open(url);
          Engram second = open(url)) {
        List<Engram> instances = List.of(first, second);
        IntStream.range(0, OWNERS).forEach(i -> writers.add(new Writer(i, instances)));
        try {
          for (int round = 0; round < PROMOTIONS; round++) {
            long lostBefore = check(instances);
            failOver(database);
            assertThat(check(instances)).as("Writes lost so far").isGreaterThan(lostBefore);
          }
        } finally {
          stopped = true;
          writers.forEach(writer -> writer.done.join());
        }
      }

      try (Engram restarted = open(url)) {
        long lost = check(List.of(restarted));
        for (Writer writer : writers) {
          assertThat(writer.write(restarted).acknowledged()).isTrue();
        }
        assertThat(check(List.of(restarted))).isEqualTo(lost);
        System.out.printf(
            "Of %d acknowledged writes, %d were lost with %d primaries.%n",
            writers.stream().mapToLong(Writer::acknowledged).sum(), lost, PROMOTIONS);
      }
    }
  }

  private void failOver(PostgresPair database) throws Exception {
    database.startStandby();
    letEveryOwnerWrite(1);
    phase.incrementAndGet();
    database.awaitStandby();
    database.cutReplication();
    // The first may have been committed before the cut.
    letEveryOwnerWrite(2);
    database.killPrimary();
    NOTE.matcher(database.commitsOnStandby())
        .results()
        .map(MatchResult::group)
        .forEach(replicated::add);
    database.promoteStandby();
    phase.incrementAndGet();
    letEveryOwnerWrite(2);
  }

  private void letEveryOwnerWrite(int more) {
    List<Long> before = writers.stream().map(Writer::acknowledged).toList();
    await()
        .until(
            () ->
                IntStream.range(0, OWNERS)
                    .allMatch(i -> writers.get(i).acknowledged() >= before.get(i) + more));
  }

  /** Checks every owner on every instance, and returns how many acknowledged writes are gone. */
  private long check(List<Engram> instances) {
    writing.writeLock().lock();
    try {
      return writers.stream().mapToLong(writer -> check(writer, instances)).sum();
    } finally {
      writing.writeLock().unlock();
    }
  }

  private long check(Writer writer, List<Engram> instances) {
    List<String> stored = Recorded.texts(instances.get(0), writer.owner);
    Set<String> kept = Set.copyOf(stored);
    assertThat(stored)
        .as("The notes of %s, once each and in order", writer.owner)
        .isEqualTo(writer.writes.stream().map(Write::note).filter(kept::contains).toList());
    List<Write> gone = writer.writes.stream().filter(w -> !kept.contains(w.note())).toList();
    assertThat(gone)
        .as("The lost notes of %s", writer.owner)
        .noneMatch(write -> replicated.contains(write.note()))
        .allMatch(write -> write.exposed() || !write.acknowledged());

    for (Engram instance : instances) {
      assertThat(Recorded.texts(instance, writer.owner)).isEqualTo(stored);
      if (!stored.isEmpty()) {
        String latest = stored.get(stored.size() - 1);
        assertThat(instance.recall(writer.owner, latest).asPrompt()).contains(latest);
      }
      if (!gone.isEmpty()) {
        String lost = gone.get(gone.size() - 1).note();
        assertThat(instance.recall(writer.owner, lost).asPrompt()).doesNotContain(lost);
      }
    }
    return gone.stream().filter(Write::acknowledged).count();
  }

  private static Engram open(String url) {
    return Engram.builder().store(url).embedder(new WordEmbedder()).build();
  }

  /** One owner's thread, which sends each note to either instance. */
  private final class Writer {
    private final int number;
    private final MemoryScope owner;
    private final List<Write> writes = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> done;

    Writer(int number, List<Engram> instances) {
      this.number = number;
      this.owner = MemoryScope.user("user" + number);
      this.done =
          CompletableFuture.runAsync(() -> run(instances), task -> new Thread(task).start());
    }

    private void run(List<Engram> instances) {
      ThreadLocalRandom random = ThreadLocalRandom.current();
      while (!stopped) {
        writing.readLock().lock();
        try {
          write(instances.get(random.nextInt(instances.size())));
        } finally {
          writing.readLock().unlock();
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(400)));
      }
    }

    Write write(Engram instance) {
      String note = "note" + number + "x" + writes.size() + "z";
      int phaseAtStart = phase.get();
      boolean acknowledged = true;
      try {
        instance.record(owner, EpisodeDraft.user(note));
      } catch (EngramException e) {
        if (!e.isRetryable()) {
          throw e;
        }
        acknowledged = false;
      }
      boolean exposed = phaseAtStart % 2 == 1 || phase.get() != phaseAtStart;
      Write write = new Write(note, acknowledged, exposed);
      writes.add(write);
      return write;
    }

    long acknowledged() {
      if (done.isCompletedExceptionally()) {
        done.join();
      }
      return writes.stream().filter(Write::acknowledged).count();
    }
  }
}
