package dev.engram4j.internal.embed;

import dev.engram4j.internal.support.Daemons;
import dev.engram4j.internal.support.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;

/**
 * Calls a remote embedder a few times at once. The texts that arrive meanwhile, from whichever
 * thread, share the next call, so batches grow with the load and nothing waits for one to fill.
 * Thread-safe.
 */
public final class SharedCalls {
  private static final int CALLS = 4;
  private static final int TEXTS = 32;

  private record Waiting(String text, CompletableFuture<Vectors> vectors) {}

  private final Function<List<String>, List<Vectors>> embedder;
  private final BlockingQueue<Waiting> waiting = new LinkedBlockingQueue<>();
  private final Executor callers = Daemons.queue("embed", CALLS);

  public SharedCalls(Function<List<String>, List<Vectors>> embedder) {
    this.embedder = embedder;
  }

  /** Returns the vectors in order. A failure may be the fault of another caller's text. */
  public List<Vectors> embed(List<String> texts) {
    List<Waiting> own =
        texts.stream().map(text -> new Waiting(text, new CompletableFuture<>())).toList();
    waiting.addAll(own);
    for (int left = own.size(); left > 0; left -= TEXTS) {
      callers.execute(this::call);
    }
    return own.stream().map(one -> Workers.join(one.vectors())).toList();
  }

  /** Makes a call that no other text shares. */
  public List<Vectors> embedApart(List<String> texts) {
    return Workers.join(CompletableFuture.supplyAsync(() -> embedder.apply(texts), callers));
  }

  private void call() {
    List<Waiting> batch = new ArrayList<>();
    waiting.drainTo(batch, TEXTS);
    try {
      List<Vectors> made = embedder.apply(batch.stream().map(Waiting::text).toList());
      for (int i = 0; i < batch.size(); i++) {
        batch.get(i).vectors().complete(made.get(i));
      }
    } catch (RuntimeException | Error e) {
      batch.forEach(one -> one.vectors().completeExceptionally(e));
    }
  }
}
