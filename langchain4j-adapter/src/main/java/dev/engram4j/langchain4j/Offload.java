package dev.engram4j.langchain4j;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Keeps the memory's blocking calls off the threads that drive asynchronous services. */
final class Offload {
  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "engram4j-langchain4j");
            thread.setDaemon(true);
            return thread;
          });

  private Offload() {}

  static <T> CompletableFuture<T> supply(Supplier<T> work) {
    return supplyUnless(false, work);
  }

  static <T> CompletableFuture<T> supplyUnless(boolean quick, Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, quick ? Runnable::run : THREADS);
  }

  static CompletableFuture<Void> runUnless(boolean quick, Runnable work) {
    return CompletableFuture.runAsync(work, quick ? Runnable::run : THREADS);
  }
}
