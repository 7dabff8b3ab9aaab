package dev.engram4j.testing;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.engram4j.internal.chat.RealChat;
import dev.engram4j.internal.engine.Engine;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.spi.store.Store;

/** The few things about an open memory that no public call shows. */
public final class Internals {
  private Internals() {}

  public static OwnerCache cacheOf(Engram memory) {
    return ((Engine) memory).owners();
  }

  public static Store storeOf(Engram memory) {
    return cacheOf(memory).store();
  }

  public static RecallProfile profileOf(Engram memory, MemoryScope scope) {
    return ((RealChat) memory.chat()).settings().ranking().profiles().apply(scope);
  }
}
