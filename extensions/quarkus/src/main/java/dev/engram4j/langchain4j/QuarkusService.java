package dev.engram4j.langchain4j;

import org.jspecify.annotations.Nullable;

/** Finds which service is using a chat memory, which Quarkus does not tell its provider. */
final class QuarkusService {
  private static final String IMPLEMENTATION = "$$QuarkusImpl";
  private static final String CONTEXT_LOCALS = "io.smallrye.common.vertx.ContextLocals";
  private static final String CONTEXT_KEY = "aiservice.classname";

  private QuarkusService() {}

  /** Returns the name of the service's interface, or null outside any. */
  static @Nullable String calling() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getClassName)
                    .filter(name -> name.contains(IMPLEMENTATION))
                    .findFirst())
        .map(name -> name.substring(0, name.indexOf(IMPLEMENTATION)))
        .orElseGet(QuarkusService::ofContext);
  }

  /** A stream that starts on the event loop goes on in a worker, with only its Vert.x context. */
  private static @Nullable String ofContext() {
    try {
      return (String)
          Class.forName(CONTEXT_LOCALS)
              .getMethod("get", String.class, Object.class)
              .invoke(null, CONTEXT_KEY, null);
    } catch (ReflectiveOperationException noContext) {
      return null;
    }
  }
}
