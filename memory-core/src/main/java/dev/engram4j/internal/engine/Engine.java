package dev.engram4j.internal.engine;

import dev.engram4j.Engram;
import dev.engram4j.internal.chat.ChatGateway;

/** The implementation of {@link Engram}; not built yet. */
public abstract class Engine implements Engram {
  public static Engine open(Settings settings) {
    throw new UnsupportedOperationException("not built yet");
  }

  public static Engine of(Engram memory) {
    return (Engine) memory;
  }

  public abstract ChatGateway gateway();
}
