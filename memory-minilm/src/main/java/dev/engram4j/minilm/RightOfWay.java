package dev.engram4j.minilm;

import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Shares the cores between runs of the model. Those that someone waits for go in order of arrival.
 * A background run goes when there is room, and is broken off when there no longer is: a thread's
 * priority would do this better, but the JVM ignores it on Linux.
 */
final class RightOfWay {
  /** Makes the background run end early, until it is released. */
  interface Brake {
    void set(boolean applied);
  }

  private final Semaphore cores;
  private final int abreast;
  private final Brake brake;
  private final Lock lock = new ReentrantLock();
  private final Condition cleared = lock.newCondition();

  // Guarded by the lock.
  private int awaited;
  private boolean inBackground;

  RightOfWay(int cores, int threadsEach, Brake brake) {
    this.cores = new Semaphore(cores, true);
    this.abreast = Math.max(1, cores / threadsEach);
    this.brake = brake;
  }

  /** Does a run that someone waits for. */
  <T> T inTurn(Supplier<T> run) {
    arrive();
    cores.acquireUninterruptibly();
    try {
      return run.get();
    } finally {
      cores.release();
      leave();
    }
  }

  /**
   * Repeats a background run until it is not broken off.
   *
   * @param run returns nothing if the brake ended it
   * @param deadline by {@link System#nanoTime}
   * @return nothing if there was no room by the deadline, or the thread is interrupted
   */
  <T> Optional<T> inGaps(Supplier<Optional<T>> run, long deadline) {
    Optional<T> result = Optional.empty();
    while (result.isEmpty() && enterGap(deadline)) {
      try {
        result = run.get();
      } finally {
        leaveGap();
      }
    }
    return result;
  }

  private void arrive() {
    lock.lock();
    try {
      if (++awaited >= abreast && inBackground) {
        brake.set(true);
      }
    } finally {
      lock.unlock();
    }
  }

  private void leave() {
    lock.lock();
    try {
      if (awaited-- == abreast) {
        cleared.signalAll();
      }
    } finally {
      lock.unlock();
    }
  }

  private boolean enterGap(long deadline) {
    lock.lock();
    try {
      for (long left = deadline - System.nanoTime(); left > 0; left = cleared.awaitNanos(left)) {
        if (!inBackground && awaited < abreast) {
          brake.set(false);
          inBackground = true;
          return true;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      lock.unlock();
    }
    return false;
  }

  private void leaveGap() {
    lock.lock();
    try {
      inBackground = false;
      cleared.signalAll();
    } finally {
      lock.unlock();
    }
  }
}
