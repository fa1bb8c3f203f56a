// SPDX-License-Identifier: MIT
// Stand-ins for 0x's contracts, for tests: the same entry points, with a fixed-price market maker behind them.
pragma solidity ^0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";

/// Lends the caller's allowance to one operator, up to an amount, for the length of one call.
contract AllowanceHolder {
    mapping(address operator => mapping(address owner => mapping(address token => uint256))) private lent;

    function exec(address operator, address token, uint256 amount, address target, bytes calldata data)
        external
        payable
        returns (bytes memory result)
    {
        lent[operator][msg.sender][token] = amount;
        result = Address.functionCallWithValue(target, data, msg.value);
        delete lent[operator][msg.sender][token];
    }

    function transferFrom(address token, address owner, address recipient, uint256 amount) external {
        lent[msg.sender][owner][token] -= amount;
        SafeERC20.safeTransferFrom(IERC20(token), owner, recipient, amount);
    }
}

contract Settler {
    struct Slippage {
        address payable recipient;
        address buyToken;
        uint256 minAmountOut;
    }

    error TooMuchSlippage(address token, uint256 expected, uint256 actual);

    address private constant COIN = 0xEeeeeEeeeEeEeeEeEeEeeEEEeeeeEeeeeeeeEEeE;
    AllowanceHolder private immutable holder;

    constructor(AllowanceHolder holder_) {
        holder = holder_;
    }

    receive() external payable {}

    /// The one action says what to take from whom, and how much to pay out of this contract's own stock.
    function execute(Slippage calldata slippage, bytes[] calldata actions, bytes32) external payable returns (bool) {
        (address taker, address sellToken, uint256 sold, uint256 bought) =
            abi.decode(actions[0], (address, address, uint256, uint256));
        if (sellToken != COIN) holder.transferFrom(sellToken, taker, address(this), sold);
        if (bought < slippage.minAmountOut) revert TooMuchSlippage(slippage.buyToken, slippage.minAmountOut, bought);
        if (slippage.buyToken == COIN) Address.sendValue(slippage.recipient, bought);
        else SafeERC20.safeTransfer(IERC20(slippage.buyToken), slippage.recipient, bought);
        return true;
    }
}

contract SettlerRegistry {
    address private present;
    address private previous;

    /// A present Settler of zero means paused.
    function set(address present_, address previous_) external {
        (present, previous) = (present_, previous_);
    }

    function ownerOf(uint256 feature) external view returns (address) {
        require(feature == 2 && present != address(0));
        return present;
    }

    function prev(uint128) external view returns (address) {
        return previous;
    }
}
