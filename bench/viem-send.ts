// The peer with no policy and no ledger: what one would write with viem to pay and get the receipt.
import { createWalletClient, defineChain, erc20Abi, http, publicActions } from 'viem';
import { privateKeyToAccount } from 'viem/accounts';

export function viemSender({ url, key, token }) {
  const chain = defineChain({
    id: 31337,
    name: 'sandbox',
    nativeCurrency: { name: 'Ether', symbol: 'ETH', decimals: 18 },
    rpcUrls: { default: { http: [url] } },
  });
  const client = createWalletClient({
    account: privateKeyToAccount(key),
    chain,
    transport: http(),
    pollingInterval: 20,
  }).extend(publicActions);
  return async (to: `0x${string}`, amount: bigint) => {
    const receipt = await client.writeContractSync({
      address: token,
      abi: erc20Abi,
      functionName: 'transfer',
      args: [to, amount],
      timeout: undefined,
    });
    if (receipt.status !== 'success') throw new Error('It reverted');
  };
}
