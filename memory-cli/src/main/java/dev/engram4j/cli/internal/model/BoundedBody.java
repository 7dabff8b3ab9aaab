package dev.engram4j.cli.internal.model;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow.Subscription;
import org.jspecify.annotations.Nullable;

/** Reads a response's body as text, and hangs up on one that is too long. */
final class BoundedBody implements BodySubscriber<String> {
  static final int MAX_MEBIBYTES = 4;

  /** Fails a response that passes the bound. */
  static final class TooLongException extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private final BodySubscriber<String> text = BodySubscribers.ofString(StandardCharsets.UTF_8);
  private @Nullable Subscription subscription;
  private long room = MAX_MEBIBYTES << 20;

  @Override
  public void onSubscribe(Subscription subscription) {
    this.subscription = subscription;
    text.onSubscribe(subscription);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    room -= buffers.stream().mapToLong(ByteBuffer::remaining).sum();
    if (room >= 0) {
      text.onNext(buffers);
    } else {
      text.onError(new TooLongException());
      requireNonNull(subscription).cancel();
    }
  }

  @Override
  public void onError(Throwable failure) {
    text.onError(failure);
  }

  @Override
  public void onComplete() {
    text.onComplete();
  }

  @Override
  public CompletionStage<String> getBody() {
    return text.getBody();
  }
}
