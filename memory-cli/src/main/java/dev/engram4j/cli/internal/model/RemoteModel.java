package dev.engram4j.cli.internal.model;

import dev.engram4j.spi.LanguageModel;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

/**
 * Asks an endpoint until it gives a whole reply, and counts the cost. The memory tries a failed
 * call again only after minutes, which suits a server but not a person who waits for a command.
 */
public final class RemoteModel implements LanguageModel {
  /** The time for all attempts together, since the memory abandons a call after four minutes. */
  public static final int MAX_SECONDS = 230;

  private static final int MAX_ATTEMPTS = 4;
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration MAX_PAUSE = Duration.ofMinutes(1);
  private static final String CUT_OFF =
      "The model's reply was cut off (finish_reason: length). Give the model a longer context.";

  private final Endpoint endpoint;
  private final Duration timeout;
  private final LongAdder calls = new LongAdder();
  private final LongAdder tokens = new LongAdder();

  /** Takes the time that one attempt may take. */
  public RemoteModel(Endpoint endpoint, Duration timeout) {
    this.endpoint = endpoint;
    this.timeout = timeout;
  }

  /** Returns how many requests were sent, failed ones included. */
  public long calls() {
    return calls.sum();
  }

  /** Returns the tokens that the server has reported, sent and received. */
  public long tokens() {
    return tokens.sum();
  }

  @Override
  public Reply complete(String instructions, String input) {
    try {
      return new Call(instructions, input).run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ModelException.lasting("The model was not waited for, after an interrupt.");
    }
  }

  /** The attempts at one reply. Those that were cut off are paid for, so they add to its cost. */
  private final class Call {
    private final String instructions;
    private final String input;
    private final long deadline = System.nanoTime() + Duration.ofSeconds(MAX_SECONDS).toNanos();
    private int inputTokens;
    private int outputTokens;
    private int cutOffs;

    Call(String instructions, String input) {
      this.instructions = instructions;
      this.input = input;
    }

    Reply run() throws InterruptedException {
      Duration backOff = FIRST_PAUSE;
      for (int attempt = 1; ; attempt++) {
        try {
          return attempt();
        } catch (ModelException failure) {
          Duration pause = failure.pause().orElse(backOff);
          if (pause.compareTo(MAX_PAUSE) > 0) {
            throw ModelException.passing(
                failure.getMessage() + " It asks for a pause of " + pause.toSeconds() + " seconds.",
                pause);
          } else if (failure.kind() != ModelException.Kind.PASSING
              || attempt == MAX_ATTEMPTS
              || pause.compareTo(timeLeft()) >= 0) {
            throw failure;
          }
          Thread.sleep(pause.toMillis());
          backOff = backOff.multipliedBy(4);
        }
      }
    }

    private Reply attempt() throws InterruptedException {
      calls.increment();
      Duration left = timeLeft();
      Endpoint.Completion completion =
          endpoint.ask(instructions, input, left.compareTo(timeout) < 0 ? left : timeout);
      Reply reply = completion.reply();
      inputTokens += reply.inputTokens();
      outputTokens += reply.outputTokens();
      tokens.add((long) reply.inputTokens() + reply.outputTokens());
      if (completion.isCutOff()) {
        // Once may be a model that rambled; twice is a prompt that leaves it no room.
        cutOffs++;
        throw cutOffs == 1
            ? ModelException.passing(CUT_OFF, Duration.ZERO)
            : ModelException.ofPrompt(CUT_OFF);
      }
      return Reply.of(reply.text(), inputTokens, outputTokens);
    }

    private Duration timeLeft() {
      return Duration.ofNanos(deadline - System.nanoTime());
    }
  }
}
