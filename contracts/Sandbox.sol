// SPDX-License-Identifier: MIT
// The sandbox's own contracts. Anyone may mint or set a price: they belong on a local chain only.
pragma solidity ^0.8.26;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC3009} from "@openzeppelin/contracts/token/ERC20/extensions/draft-ERC3009.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";

contract SandboxToken is ERC20 {
    uint8 private immutable places;

    constructor(string memory name_, string memory symbol_, uint8 decimals_) ERC20(name_, symbol_) {
        places = decimals_;
    }

    function decimals() public view virtual override returns (uint8) {
        return places;
    }

    function mint(address to, uint256 amount) external {
        _mint(to, amount);
    }
}

/// EIP-3009 under the signing domain of Circle's testnet USDC.
contract SandboxUsdc is SandboxToken, ERC3009 {
    string public constant version = "2";

    constructor() SandboxToken("USDC", "USDC", 6) EIP712("USDC", version) {}

    function decimals() public view override(ERC20, SandboxToken) returns (uint8) {
        return SandboxToken.decimals();
    }

    function DOMAIN_SEPARATOR() external view returns (bytes32) {
        return _domainSeparatorV4();
    }

    /// Circle's token also takes the signature in one piece, and x402 facilitators use both forms.
    function transferWithAuthorization(
        address from,
        address to,
        uint256 value,
        uint256 validAfter,
        uint256 validBefore,
        bytes32 nonce,
        bytes memory signature
    ) external {
        (uint8 v, bytes32 r, bytes32 s) = ECDSA.parse(signature);
        transferWithAuthorization(from, to, value, validAfter, validBefore, nonce, v, r, s);
    }
}

/// Has the interface of Aave's testnet faucet. WETH cannot be minted, so that comes from a stock.
contract Faucet {
    ERC20 private immutable weth;

    constructor(ERC20 weth_) {
        weth = weth_;
    }

    function mint(address token, address to, uint256 amount) external returns (uint256) {
        if (token == address(weth)) weth.transfer(to, amount);
        else SandboxToken(token).mint(to, amount);
        return amount;
    }
}

/// A dollar price, read like a Chainlink feed.
contract PriceFeed {
    uint256 private constant ALWAYS_FRESH = type(uint256).max;
    uint8 public constant decimals = 8;

    // Tests write these two slots directly, so that a price can move while mining is paused.
    int256 public latestAnswer;
    uint256 private pinnedAt = ALWAYS_FRESH;

    constructor(int256 answer) {
        latestAnswer = answer;
    }

    /// An `updatedAt` of 2^256 - 1 follows the block's time.
    function set(int256 answer, uint256 updatedAt) external {
        latestAnswer = answer;
        pinnedAt = updatedAt;
    }

    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80) {
        uint256 updatedAt = pinnedAt == ALWAYS_FRESH ? block.timestamp : pinnedAt;
        return (1, latestAnswer, updatedAt, updatedAt, 1);
    }
}
