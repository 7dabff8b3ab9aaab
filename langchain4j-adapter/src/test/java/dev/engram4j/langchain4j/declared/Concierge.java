package dev.engram4j.langchain4j.declared;

import dev.engram4j.MemoryScope;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.spring.AiService;

@AiService
interface Concierge {
  String chat(@MemoryId MemoryScope scope, @UserMessage String message);
}
