package dev.engram4j.internal.support;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes threads that never keep a program from ending. */
public final class Daemons {
  private Daemons() {}

  public static ThreadFactory named(String job) {
    AtomicInteger count = new AtomicInteger();
    return work -> {
      String name = "engram4j-" + job + "-" + count.incrementAndGet();
      // An inherited thread-local would carry the first caller's transaction over to the others.
      Thread thread = new Thread(null, work, name, 0, /* inheritThreadLocals= */ false);
      thread.setDaemon(true);
      return thread;
    };
  }

  /**
   * Returns a pool that starts threads on demand, ends them when idle, and refuses work beyond its
   * size. It has no queue, in which one stuck call could delay the others.
   */
  public static ExecutorService pool(String job, int maxThreads) {
    return new ThreadPoolExecutor(
        0, maxThreads, 30, TimeUnit.SECONDS, new SynchronousQueue<>(), named(job));
  }

  /** Returns a few threads that work through a queue, and end as soon as they are idle. */
  public static Executor queue(String job, int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads, threads, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), named(job));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
