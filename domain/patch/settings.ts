import { z } from 'zod';
import { path } from '../suite/fields.js';

export const patchSuiteFields = {};

export const patchVariantFields = { access: z.enum(['rag', 'hybrid', 'local']).optional() };

export const patchAgents = [z.strictObject({ predictions: path })] as const;
