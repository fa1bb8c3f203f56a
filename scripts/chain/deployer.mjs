import { decodeFunctionResult, encodeDeployData, encodeFunctionData, getAddress } from 'viem';

/** Deploys and calls contracts. `send(transaction)` gives a receipt; `rpc(method, ...params)` a result. */
export function createDeployer({ send, rpc }) {
  const at = (address, { abi }) => ({
    address: getAddress(address),
    write: (functionName, ...args) => send({ to: address, data: encodeFunctionData({ abi, functionName, args }) }),
    async read(functionName, ...args) {
      const data = await rpc('eth_call', { to: address, data: encodeFunctionData({ abi, functionName, args }) });
      return decodeFunctionResult({ abi, functionName, data });
    },
  });

  /** Gives `deploy(name, ...args)` for a set of artifacts. Libraries are deployed and linked on the way. */
  function from(artifactOf) {
    const libraries = {};
    return async function deploy(name, ...args) {
      const { abi, bytecode: unlinked, linkReferences = {} } = artifactOf(name);
      let bytecode = unlinked;
      for (const [library, places] of Object.values(linkReferences).flatMap(Object.entries)) {
        libraries[library] ??= (await deploy(library)).address.slice(2);
        for (const { start } of places) {
          bytecode = bytecode.slice(0, 2 + start * 2) + libraries[library] + bytecode.slice(42 + start * 2);
        }
      }
      const receipt = await send({ data: encodeDeployData({ abi, bytecode, args }) });
      return at(receipt.contractAddress, { abi });
    };
  }

  return { at, from };
}
