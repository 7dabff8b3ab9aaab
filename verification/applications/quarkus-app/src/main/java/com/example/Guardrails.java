package com.example;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.guardrail.InputGuardrail;
import dev.langchain4j.guardrail.InputGuardrailResult;
import dev.langchain4j.guardrail.OutputGuardrail;
import dev.langchain4j.guardrail.OutputGuardrailResult;
import jakarta.enterprise.context.ApplicationScoped;

public final class Guardrails {
  private Guardrails() {}

  @ApplicationScoped
  public static class Mask implements InputGuardrail {
    @Override
    public InputGuardrailResult validate(UserMessage message) {
      return successWith(message.singleText().replace("756-92-1743", "[ID]"));
    }
  }

  /** Rejects an insult, and rewrites a curse. */
  @ApplicationScoped
  public static class Manners implements OutputGuardrail {
    @Override
    public OutputGuardrailResult validate(AiMessage reply) {
      if (reply.text().contains("fool")) {
        return fatal("An insult.");
      }
      return reply.text().contains("Darn") ? successWith("Noted.") : success();
    }
  }
}
