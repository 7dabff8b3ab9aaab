/** Two agents with long-term memory. */
@NullMarked
package com.example.agent;

import org.jspecify.annotations.NullMarked;
