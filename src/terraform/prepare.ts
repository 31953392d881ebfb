// CDKTF resolves each stack once before it writes any, so that a token of one stack can add its output to another.
import { DefaultTokenResolver, StringConcat, TerraformElement, type TerraformStack, Tokenization } from 'cdktf';
import { forEachForeignToken } from './encode';

/** Does what `TerraformStack.prepareStack` does. That hands CDKTF's slow resolver every key and value, and this only the tokens. */
export function prepareTokens(stack: TerraformStack): void {
  stack.ensureBackendExists();
  const options = { scope: stack, preparing: true, resolver: new DefaultTokenResolver(new StringConcat()) };
  const elements = stack.node.findAll().filter(TerraformElement.isTerraformElement);
  for (const element of elements.filter(({ cdktfStack }) => cdktfStack === stack))
    forEachForeignToken(stack, element.toTerraform(), (token) => Tokenization.resolve(token, options));
}
