package dev.engram4j.langchain4j;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.langchain4j.agentic.agent.AgentBuilder;
import dev.langchain4j.agentic.scope.DefaultAgenticScope;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.AiServices;
import org.jspecify.annotations.Nullable;

/** Long-term memory for agents of {@code langchain4j-agentic}, which the application must bring. */
public final class LongTermAgents {
  private LongTermAgents() {}

  /**
   * Like {@code AgenticServices.agentBuilder}, with memory {@linkplain LongTermMemory#attach
   * attached}.
   *
   * <p>The agents of a workflow share one memory id, so each runs under its interface's simple name
   * unless {@link LongTermMemory#agent} gives it another. Its input is often another agent's output
   * rather than a user's words, so no facts are drawn from it.
   */
  public static <T> AgentBuilder<T, ?> agentBuilder(LongTermMemory memory, Class<T> agentType) {
    String name = requireNonNull(agentType, "agentType").getSimpleName();
    Setup setup =
        memory
            .setup()
            .with(
                s -> {
                  s.agent = requireNonNullElse(s.agent, name);
                  s.yieldsFacts = false;
                });
    return new AttachingBuilder<>(setup, agentType);
  }

  private static final class AttachingBuilder<T> extends AgentBuilder<T, AttachingBuilder<T>> {
    private final Setup setup;

    AttachingBuilder(Setup setup, Class<T> agentType) {
      super(agentType);
      this.setup = setup;
    }

    @Override
    protected void build(
        @Nullable DefaultAgenticScope scope, AiServiceContext context, AiServices<T> services) {
      Attachment.attach(setup, services);
    }
  }
}
