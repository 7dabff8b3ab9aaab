package dev.engram4j.internal.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow.Subscription;
import org.jspecify.annotations.Nullable;

/** Reads a response body by a deadline, since a request's own timeout ends with the headers. */
final class TimedBody implements BodySubscriber<byte[]> {
  private final BodySubscriber<byte[]> bytes = BodySubscribers.ofByteArray();
  private final CallDeadline deadline;
  private volatile @Nullable Subscription subscription;

  TimedBody(CallDeadline deadline) {
    this.deadline = deadline;
  }

  @Override
  public CompletionStage<byte[]> getBody() {
    return bytes
        .getBody()
        .toCompletableFuture()
        .orTimeout(deadline.nanosLeft(), NANOSECONDS)
        .whenComplete(
            (body, failure) -> {
              Subscription open = subscription;
              if (failure != null && open != null) {
                open.cancel();
              }
            });
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    this.subscription = subscription;
    bytes.onSubscribe(subscription);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    bytes.onNext(buffers);
  }

  @Override
  public void onError(Throwable failure) {
    bytes.onError(failure);
  }

  @Override
  public void onComplete() {
    bytes.onComplete();
  }
}
