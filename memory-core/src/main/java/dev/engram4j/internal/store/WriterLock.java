package dev.engram4j.internal.store;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Lets one connection at a time write to a SQLite file or checkpoint it, in all processes, so that
 * the {@link WalResetBug} cannot occur. It costs a little, so it is used only once a process with
 * that bug has created the lock's file.
 */
final class WriterLock {
  private static final long PAUSE_MILLIS = 1;

  /** A process cannot wait for a file that it has locked itself. */
  private static final LoadingCache<Path, Lock> IN_PROCESS =
      Caffeine.newBuilder().weakValues().build(file -> new ReentrantLock(true));

  private final Path file;
  private final Lock inProcess;
  private volatile boolean isRequired;

  /** Takes the real path of the database, by which all processes agree on the lock's file. */
  WriterLock(Path database) {
    file = database.resolveSibling(database.getFileName() + "-lock");
    inProcess = IN_PROCESS.get(file);
  }

  /** Has this process take the lock from now on, and with that all others. */
  void require() {
    isRequired = true;
  }

  <T> T holding(CallDeadline deadline, Session session, Database.Work<T> work) throws SQLException {
    if (!isRequired && Files.notExists(file)) {
      return work.run(session);
    }
    try {
      if (!inProcess.tryLock(deadline.nanosLeft(), NANOSECONDS)) {
        throw held(deadline);
      }
      try (FileChannel channel = FileChannel.open(file, CREATE, WRITE)) {
        while (channel.tryLock() == null) {
          if (deadline.hasPassed()) {
            throw held(deadline);
          }
          Thread.sleep(PAUSE_MILLIS);
        }
        return work.run(session);
      } finally {
        inProcess.unlock();
      }
    } catch (IOException e) {
      throw new SQLException("Could not lock " + file + " (" + e + ").", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLTimeoutException("Interrupted while waiting for " + file, e);
    }
  }

  private SQLException held(CallDeadline deadline) {
    return new SQLTimeoutException("Another writer held " + file + " for " + deadline);
  }
}
