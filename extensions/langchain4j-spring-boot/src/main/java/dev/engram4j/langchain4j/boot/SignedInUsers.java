package dev.engram4j.langchain4j.boot;

import dev.engram4j.MemoryScope;
import dev.engram4j.boot.Login;
import dev.engram4j.langchain4j.LongTermMemory;
import dev.engram4j.spi.chat.Identity;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the user from Spring Security. A caller without a security context may be anybody. */
final class SignedInUsers implements ScopeResolver {
  private static final Logger log = LoggerFactory.getLogger(EngramAiServiceAutoConfiguration.class);

  private final AtomicBoolean warned = new AtomicBoolean();

  @Override
  public Optional<MemoryScope> resolve(Object memoryId) {
    // A call without a conversation, such as a classifier's, is not the user's chat.
    if (!Identity.isGiven(memoryId.toString())) {
      return Optional.empty();
    }
    Login login = Login.current();
    if (login.isKnown()) {
      return login.userId().map(MemoryScope::user);
    }
    if (!warned.getAndSet(true)) {
      log.warn(
          "A call came without a security context, so it has no memory. Pass a MemoryScope as its"
              + " @MemoryId, or carry the context over with DelegatingSecurityContextExecutor.");
    }
    return Optional.of(LongTermMemory.NOBODY);
  }
}
